// The lists and coefficients that change from one launch to the next. They travel among the kernel's arguments,
// so an iteration of a solver uploads nothing.
#pragma once

#include <initializer_list>
#include <span>

#include "arch/gpu/launch.hpp"
#include "kernels/blas/fused_blas.hpp"

namespace ql::arch::QL_TARGET {
namespace {

template <class T>
std::span<const std::byte> bytes_of(const T* items, std::size_t count) {
  return std::as_bytes(std::span(items, count));
}

/// Some arrays, one after another, each of which is a multiple of 16 bytes long. They are uploaded only if they
/// are too long for the arguments.
class Lists {
 public:
  Lists(Queue& queue, std::initializer_list<std::span<const std::byte>> arrays) {
    std::size_t bytes = 0;
    for (const auto array : arrays) bytes += array.size();
    std::byte* next = carried_;
    for (const auto array : arrays) {
      if (bytes <= vendor::carried_bytes) {
        next = std::copy(array.begin(), array.end(), next);
      } else if (const std::byte* const copy = queue.upload(array.data(), array.size()); uploaded_ == nullptr) {
        uploaded_ = copy;
      }
    }
  }

  template <class T>
  QL_INLINE const T* first() const {
    return reinterpret_cast<const T*>(uploaded_ != nullptr || vendor::carried_bytes == 0 ? uploaded_
                                                                                         : carried_);
  }

 private:
  const std::byte* uploaded_ = nullptr;
  std::byte carried_[vendor::carried_bytes + sizeof(void*)]{};
};

/// A fused BLAS as an argument of a kernel. A null one has nothing to do.
class QueuedBlas {
 public:
  QueuedBlas(Queue& queue, const abi::FusedBlas* blas)
      : sizes_(blas != nullptr ? *blas : abi::FusedBlas{0, 1, 1, 0, 0, 0, nullptr, nullptr, nullptr, {}, 0}),
        lists_(queue,
               {bytes_of(sizes_.updates, sizes_.update_count), bytes_of(sizes_.products, sizes_.product_count),
                bytes_of(sizes_.coefficients, std::size_t{2} * sizes_.coefficient_count)}) {
    static_assert(sizeof(abi::Update) % 16 == 0 && sizeof(abi::Product) % 16 == 0);
  }

  /// Runs the lists on one of the blocks of a vector, which have n numbers.
  template <class F, int n = abi::spinor_size>
  QL_INLINE void run(std::int64_t vector, int block) const {
    abi::FusedBlas blas = sizes_;
    blas.updates = lists_.first<abi::Update>();
    blas.products = reinterpret_cast<const abi::Product*>(blas.updates + blas.update_count);
    blas.coefficients = reinterpret_cast<const double*>(blas.products + blas.product_count);
    const int source = block / blas.ls;
    if (!has_converged(blas.converged, source))
      run_on_block<F, n>(blas, vector, source, vector * blas.sources * blas.ls + block);
  }

 private:
  abi::FusedBlas sizes_;
  Lists lists_;
};

/// The arguments of a Dslash, with the fused BLAS that follows it.
template <class Dslash>
struct WithBlas : Dslash {
  WithBlas(Queue& queue, const Dslash& args) : Dslash(args), then(queue, args.output.then) {}

  QueuedBlas then;
};

}  // namespace
}  // namespace ql::arch::QL_TARGET
