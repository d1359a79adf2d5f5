// Arm's Scalable Vector Extension. A field's layout depends on the number of lanes, so this is compiled once
// for each fixed vector length, and a CPU runs only the copy for its own.
#pragma once

#include <arm_sve.h>

#include <cstdint>

#include "kernels/simd/split_complex.hpp"

namespace ql::kernels {
namespace {

/// The primitives that the overloads of the intrinsics make the same for floats and doubles.
template <class Registers>
struct Sve : Registers {
  using Real = typename Registers::Real;
  using Vector = typename Registers::Vector;
  using Permutation = typename Registers::Permutation;
  static constexpr int lanes = sizeof(Vector) / sizeof(Real);

  static QL_INLINE Vector load(const Real* from) { return svld1(all(), from); }
  static QL_INLINE Vector load_unaligned(const Real* from) { return load(from); }
  static QL_INLINE void store(Real* to, Vector a) { svst1(all(), to, a); }
  static QL_INLINE void store_first(Real* to, Vector a, int count) {
    svst1(svwhilelt_b8(0, count * static_cast<int>(sizeof(Real))), to, a);
  }
  static QL_INLINE void stream(Real* to, Vector a) { svstnt1(all(), to, a); }
  /// A non-temporal store is ordered by the threads' barrier like any other.
  static QL_INLINE void end_streaming() {}
  static QL_INLINE Vector madd(Vector a, Vector b, Vector c) { return svmla_x(all(), c, a, b); }
  static QL_INLINE Vector nmadd(Vector a, Vector b, Vector c) { return svmls_x(all(), c, a, b); }
  static QL_INLINE Vector sqrt(Vector a) { return svsqrt_x(all(), a); }
  static QL_INLINE Vector permute(Vector a, Permutation p) { return svtbl(a, p); }
  static QL_INLINE Vector select(abi::LaneMask mask, Vector a, Vector b) {
    return svsel(svcmpne(all(), svand_x(all(), Registers::shifted_by_lane(mask), 1), 0), a, b);
  }

 private:
  static QL_INLINE svbool_t all() { return svptrue_b8(); }
};

using FixedDoubles = svfloat64_t __attribute__((arm_sve_vector_bits(__ARM_FEATURE_SVE_BITS)));
using FixedFloats = svfloat32_t __attribute__((arm_sve_vector_bits(__ARM_FEATURE_SVE_BITS)));

struct DoubleRegisters {
  using Real = double;
  using Vector = FixedDoubles;
  using Permutation = svuint64_t;

  static QL_INLINE Vector splat(Real a) { return svdup_f64(a); }
  static QL_INLINE Permutation permutation(const std::uint8_t* from) {
    return svld1ub_u64(svptrue_b64(), from);
  }
  /// Lane l gets mask >> l.
  static QL_INLINE svuint64_t shifted_by_lane(abi::LaneMask mask) {
    return svlsr_x(svptrue_b64(), svdup_u64(mask), svindex_u64(0, 1));
  }
};

struct FloatRegisters {
  using Real = float;
  using Vector = FixedFloats;
  using Permutation = svuint32_t;

  static QL_INLINE Vector splat(Real a) { return svdup_f32(a); }
  static QL_INLINE Permutation permutation(const std::uint8_t* from) {
    return svld1ub_u32(svptrue_b32(), from);
  }
  static QL_INLINE svuint32_t shifted_by_lane(abi::LaneMask mask) {
    return svlsr_x(svptrue_b32(), svdup_u32(static_cast<std::uint32_t>(mask)), svindex_u32(0, 1));
  }
};

using Complex64 = SplitComplex<Sve<DoubleRegisters>>;
using Complex32 = SplitComplex<Sve<FloatRegisters>>;

}  // namespace
}  // namespace ql::kernels
