// Software prefetch. The hardware follows a linear stream, but not a stencil's jumps, and a burst of requests
// only fills its queue. So each step asks for the next step's data a few lines at a time, among its arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/simd/unroll.hpp"

namespace ql::kernels {
namespace {

constexpr std::size_t cache_line = 64;

/// The values are those of the locality argument of __builtin_prefetch.
enum class Reuse { none = 0, soon = 2, at_once = 3 };

/// This does nothing on a GPU, which hides the latency of memory behind other threads.
template <Reuse reuse>
inline QL_INLINE void prefetch_line([[maybe_unused]] const void* address) {
#ifndef QL_GPU_VENDOR
  __builtin_prefetch(address, 0, static_cast<int>(reuse));
#endif
}

/// Prefetches one of `parts` equal shares of an object.
template <Reuse reuse, std::size_t bytes, int parts = 1>
inline QL_INLINE void prefetch(const void* object, int part = 0) {
  constexpr std::size_t share = (bytes + parts - 1) / parts;
  const char* const start = opaque(static_cast<const char*>(object) + part * share);
  QL_UNROLL for (std::size_t byte = 0; byte < share; byte += cache_line) prefetch_line<reuse>(start + byte);
}

/// A stencil table is read in order, but among so many software prefetches the hardware prefetcher does not
/// keep up with it. A prefetch past the table's end is harmless.
template <int per_step = 1, class Entry>
inline QL_INLINE void prefetch_table(const Entry* entries_of_step) {
  constexpr std::size_t bytes = per_step * sizeof(Entry);
  constexpr int steps_ahead = 4;
  QL_UNROLL for (std::size_t byte = 0; byte < bytes; byte += cache_line) prefetch_line<Reuse::at_once>(
      reinterpret_cast<const char*>(entries_of_step) + steps_ahead * bytes + byte);
}

/// Prefetches an object in a number of shares that is known only at run time.
class Trickle {
 public:
  Trickle() = default;
  /// The object may be null.
  QL_INLINE Trickle(const void* object, std::size_t bytes, std::size_t shares)
      : done_(static_cast<const char*>(object)),
        due_(done_),
        share_(object != nullptr ? (bytes + shares - 1) / shares : 0) {}

  QL_INLINE void fetch() {
    due_ += share_;
    QL_CPU_NO_UNROLL for (; done_ < due_; done_ += cache_line) prefetch<Reuse::soon, 1>(done_);
  }

 private:
  const char *done_ = nullptr, *due_ = nullptr;
  std::size_t share_ = 0;
};

/// Objects of one size that the next step will need.
template <std::size_t bytes, int capacity>
class PrefetchList {
 public:
  QL_INLINE void clear() { count_ = 0; }

  /// May be called at most `capacity` times. It has no branch to mispredict.
  QL_INLINE void add_if(bool wanted, const void* object) {
    objects_[count_] = object;
    count_ += wanted ? 1 : 0;
  }

  /// Fetches a share of every object, which keeps the requests evenly spread however few objects there are.
  template <Reuse reuse, int parts>
  QL_INLINE void fetch(int part) const {
    QL_CPU_NO_UNROLL for (std::int64_t i = 0; i < count_; ++i) prefetch<reuse, bytes, parts>(objects_[i], part);
  }

 private:
  const void* objects_[capacity] = {};
  std::int64_t count_ = 0;
};

}  // namespace
}  // namespace ql::kernels
