// A vector is half a warp, with one lane in each thread. Fields have the layout of a CPU with 16 lanes, so
// every load and store of such a group is one run of memory, and a permutation is a shuffle.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "kernels/simd/split_complex.hpp"

namespace ql::kernels {
namespace {

constexpr int threads_per_group = 16;
constexpr int groups_per_block = 8;

template <class Number>
struct ThreadLane {
  using Real = Number;
  using Vector = Number;
  using Permutation = int;
  static constexpr int lanes = threads_per_group;

  static QL_INLINE int lane() { return static_cast<int>(threadIdx.x % lanes); }
  /// The index of this thread's group within the launch.
  static QL_INLINE unsigned group() { return blockIdx.x * groups_per_block + threadIdx.x / lanes; }

  static QL_INLINE Vector splat(Real a) { return a; }
  static QL_INLINE Vector load(const Real* from) { return from[lane()]; }
  static QL_INLINE Vector load_unaligned(const Real* from) { return from[lane()]; }
  static QL_INLINE void store(Real* to, Vector a) { to[lane()] = a; }
  static QL_INLINE void store_first(Real* to, Vector a, int count) {
    if (lane() < count) store(to, a);
  }
  static QL_INLINE void stream(Real* to, Vector a) { __stcs(to + lane(), a); }
  static QL_INLINE void end_streaming() {}
  static QL_INLINE Vector madd(Vector a, Vector b, Vector c) { return fma(a, b, c); }
  static QL_INLINE Vector nmadd(Vector a, Vector b, Vector c) { return fma(-a, b, c); }
  static QL_INLINE Vector sqrt(Vector a) { return ::sqrt(a); }
  static QL_INLINE Permutation permutation(const std::uint8_t* from) { return from[lane()]; }
  static QL_INLINE Vector permute(Vector a, Permutation p) { return __shfl_sync(members(), a, p, lanes); }
  static QL_INLINE Vector select(abi::LaneMask mask, Vector a, Vector b) {
    return (mask >> lane() & 1) != 0 ? a : b;
  }
  static QL_INLINE abi::LaneMask lanes_above(Vector a, double bound) {
    return (__ballot_sync(members(), a > bound) & members()) >> first_member();
  }

 private:
  // These two give the group's first thread within the warp, and the mask of its threads. The other half of the
  // warp may be at any other point of the kernel.
  static QL_INLINE unsigned first_member() { return threadIdx.x & lanes; }
  static QL_INLINE unsigned members() { return 0xffffU << first_member(); }
};

using Complex64 = SplitComplex<ThreadLane<double>>;
using Complex32 = SplitComplex<ThreadLane<float>>;

}  // namespace
}  // namespace ql::kernels
