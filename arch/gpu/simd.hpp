// A vector is a warp, a wavefront or a sub-group, with one lane in each thread. Every load and store of such a
// group is one run of memory.
//
// The build defines QL_GPU_VENDOR as the header of the namespace `vendor`. That header gives
// `threads_per_group`, `threads_per_block`, the few operations of a thread that are used below, and `start`,
// which launches a kernel.
#pragma once

#include QL_GPU_VENDOR

#include <cmath>
#include <cstdint>

#include "kernels/simd/split_complex.hpp"

namespace ql::kernels {
namespace {

using vendor::threads_per_group;
constexpr int groups_per_block = vendor::threads_per_block / threads_per_group;

template <class Number>
struct ThreadLane {
  using Real = Number;
  using Vector = Number;
  using Permutation = int;
  static constexpr int lanes = threads_per_group;

  static QL_INLINE int lane() { return static_cast<int>(vendor::thread_in_block() % lanes); }
  static QL_INLINE int group_in_block() { return static_cast<int>(vendor::thread_in_block() / lanes); }
  /// The value of the thread whose lane differs from this one in the bit `gap`.
  template <class T>
  static QL_INLINE T of_partner(T value, int gap) {
    return vendor::shuffle(value, lane() ^ gap);
  }
  /// Waits for all the threads of the block, and makes what they have written visible.
  static QL_INLINE void wait_for_block() { vendor::wait_for_block(); }

  static QL_INLINE Vector splat(Real a) { return a; }
  static QL_INLINE Vector load_unaligned(const Real* from) { return from[lane()]; }
  static QL_INLINE void store_first(Real* to, Vector a, int count) {
    if (lane() < count) to[lane()] = a;
  }
  static QL_INLINE void end_streaming() {}
  static QL_INLINE Vector madd(Vector a, Vector b, Vector c) { return std::fma(a, b, c); }
  static QL_INLINE Vector nmadd(Vector a, Vector b, Vector c) { return std::fma(-a, b, c); }
  static QL_INLINE Vector sqrt(Vector a) { return std::sqrt(a); }
  static QL_INLINE Permutation permutation(const std::uint8_t* from) { return from[lane()]; }
  static QL_INLINE Vector permute(Vector a, Permutation p) { return vendor::shuffle(a, p); }
  static QL_INLINE Vector select(abi::LaneMask mask, Vector a, Vector b) {
    return (mask >> lane() & 1) != 0 ? a : b;
  }
  static QL_INLINE abi::LaneMask lanes_above(Vector a, double bound) { return vendor::threads_above(a, bound); }
};

using Thread = ThreadLane<float>;
using Complex64 = SplitComplex<ThreadLane<double>>;
using Complex32 = SplitComplex<ThreadLane<float>>;

}  // namespace
}  // namespace ql::kernels
