// Streaming stores, a few at a time. Each holds one of the core's few line buffers until memory has taken it,
// so a burst of them stops the loads as well.
#pragma once

#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// Holds one spinor on its way out, in a format that is stored as it is computed.
template <class C>
class Outbox {
  using Real = typename C::Real;

 public:
  static constexpr int shares = abi::directions;

  /// Where to write what will go to this address.
  QL_INLINE Real* take(Real* address) {
    flush();
    to_ = address;
    return held_;
  }

  /// In their order.
  QL_INLINE void send_share(int share) {
    if (to_ == nullptr) return;
    QL_UNROLL for (int k = share * abi::spinor_size / shares; k < (share + 1) * abi::spinor_size / shares; ++k)
        stream(to_ + k * Vectors<C>::words, C::load(held_ + k * Vectors<C>::words));
    if (share == shares - 1) to_ = nullptr;
  }

  QL_INLINE void flush() {
    if (to_ != nullptr) Floating<C>::write(to_, Spinors<Floating<C>>::read(held_, 0), true);
    to_ = nullptr;
  }

 private:
  alignas(64) Real held_[Spinors<Floating<C>>::words];
  Real* to_ = nullptr;
};

}  // namespace
}  // namespace ql::kernels
