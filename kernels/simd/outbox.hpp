// Issues streaming stores a few at a time. Each such store holds one of the core's few line buffers until
// memory has taken it, so a burst of stores stalls the loads as well.
#pragma once

#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// Holds one spinor until it has been streamed to its field, which must have a floating-point format.
template <class C>
class Outbox {
  using Real = typename C::Real;

 public:
  static constexpr int shares = abi::directions;

  /// Returns the buffer into which the caller writes the spinor that is to be stored at this address.
  QL_INLINE Real* take(Real* address) {
    flush();
    to_ = address;
    return held_;
  }

  /// Streams one share of the held spinor to memory. The shares must be sent in increasing order.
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
