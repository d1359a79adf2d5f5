// The lists and coefficients of the linear algebra. They travel among the kernel's arguments, or are found on
// the device from an earlier launch, so an iteration of a solver uploads nothing.
#pragma once

#include <array>
#include <span>

#include "arch/gpu/launch.hpp"
#include "kernels/blas/fused_blas.hpp"

namespace ql::arch::QL_TARGET {
namespace {

template <class T>
std::span<const std::byte> bytes_of(const T* items, std::size_t count) {
  return std::as_bytes(std::span(items, count));
}

/// Some arrays, each of which is a multiple of 16 bytes long. Those for which the arguments have no more room
/// are uploaded, so the ones that change most often should come first.
template <std::size_t count>
class Lists {
 public:
  Lists(Queue& queue, const std::array<std::span<const std::byte>, count>& arrays) {
    std::size_t used = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (used + arrays[i].size() > vendor::carried_bytes) {
        uploaded_[i] = queue.upload(arrays[i].data(), arrays[i].size());
        continue;
      }
      starts_[i] = static_cast<unsigned>(used);
      used = std::copy(arrays[i].begin(), arrays[i].end(), carried_ + used) - carried_;
    }
  }

  template <class T>
  QL_INLINE const T* at(int i) const {
    return reinterpret_cast<const T*>(uploaded_[i] != nullptr ? uploaded_[i] : carried_ + starts_[i]);
  }

 private:
  const std::byte* uploaded_[count]{};
  std::byte carried_[vendor::carried_bytes]{};
  unsigned starts_[count]{};
};

/// A fused BLAS as an argument of a kernel. A null one has nothing to do.
class QueuedBlas {
 public:
  QueuedBlas(Queue& queue, const abi::FusedBlas* blas)
      : sizes_(blas != nullptr ? *blas : abi::FusedBlas{0, 1, 1, 0, 0, 0, nullptr, nullptr, nullptr, {}, 0}),
        lists_(queue, {bytes_of(sizes_.coefficients, std::size_t{2} * sizes_.coefficient_count),
                       bytes_of(sizes_.products, sizes_.product_count),
                       bytes_of(sizes_.updates, sizes_.update_count)}) {
    static_assert(sizeof(abi::Update) % 16 == 0 && sizeof(abi::Product) % 16 == 0);
  }

  /// Runs the lists on one of the blocks of a vector, which have n numbers.
  template <class F, int n = abi::spinor_size>
  QL_INLINE void run(std::int64_t vector, int block) const {
    abi::FusedBlas blas = sizes_;
    blas.coefficients = lists_.at<double>(0);
    blas.products = lists_.at<abi::Product>(1);
    blas.updates = lists_.at<abi::Update>(2);
    const int source = block / blas.ls;
    if (!has_converged(blas.converged, source))
      run_on_block<F, n>(blas, vector, source, vector * blas.sources * blas.ls + block);
  }

 private:
  abi::FusedBlas sizes_;
  Lists<3> lists_;
};

/// The arguments of a Dslash, with the fused BLAS that follows it.
template <class Dslash>
struct WithBlas : Dslash {
  WithBlas(Queue& queue, const Dslash& args) : Dslash(args), then(queue, args.output.then) {}

  QueuedBlas then;
};

}  // namespace
}  // namespace ql::arch::QL_TARGET
