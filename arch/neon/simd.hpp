// The Advanced SIMD that every AArch64 core has.
#pragma once

#include <arm_neon.h>

#include <cstdint>

#include "kernels/simd/split_complex.hpp"

namespace ql::kernels {
namespace {

/// The primitives that only move bytes, and so are the same for floats and doubles.
template <class Number, class Register>
struct Neon {
  using Real = Number;
  using Vector = Register;
  using Permutation = uint8x16_t;
  static constexpr int lanes = sizeof(Vector) / sizeof(Real);

  static QL_INLINE Vector load(const Real* from) {
    Vector a;
    __builtin_memcpy(&a, from, sizeof a);
    return a;
  }
  static QL_INLINE Vector load_unaligned(const Real* from) { return load(from); }
  static QL_INLINE void store_first(Real* to, Vector a, int count) {
    QL_UNROLL for (int lane = 0; lane < lanes; ++lane) if (lane < count) to[lane] = a[lane];
  }
  static QL_INLINE void end_streaming() {}

  static QL_INLINE Permutation permutation(const std::uint8_t* from) {
    std::uint32_t numbers = 0;
    __builtin_memcpy(&numbers, from, lanes);
    return vmlaq_u8(bytes() % size, vqtbl1q_u8(vreinterpretq_u8_u32(vdupq_n_u32(numbers)), bytes() / size),
                    vdupq_n_u8(size));
  }
  static QL_INLINE Vector permute(Vector a, Permutation p) {
    return __builtin_bit_cast(Vector, vqtbl1q_u8(__builtin_bit_cast(uint8x16_t, a), p));
  }
  static QL_INLINE Vector select(abi::LaneMask mask, Vector a, Vector b) {
    const uint8x16_t chosen =
        vtstq_u8(vdupq_n_u8(static_cast<std::uint8_t>(mask)), vdupq_n_u8(1) << bytes() / size);
    return __builtin_bit_cast(
        Vector, vbslq_u8(chosen, __builtin_bit_cast(uint8x16_t, a), __builtin_bit_cast(uint8x16_t, b)));
  }

 private:
  static constexpr std::uint8_t size = sizeof(Real);
  static QL_INLINE uint8x16_t bytes() {
    return uint8x16_t{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  }
};

// Arm's cores notice by themselves when whole lines are being written, so a streaming store is a plain one.

struct Doubles : Neon<double, float64x2_t> {
  static QL_INLINE Vector splat(Real a) { return vdupq_n_f64(a); }
  static QL_INLINE void store(Real* to, Vector a) { vst1q_f64(to, a); }
  static QL_INLINE void stream(Real* to, Vector a) { store(to, a); }
  static QL_INLINE Vector madd(Vector a, Vector b, Vector c) { return vfmaq_f64(c, a, b); }
  static QL_INLINE Vector nmadd(Vector a, Vector b, Vector c) { return vfmsq_f64(c, a, b); }
  static QL_INLINE Vector sqrt(Vector a) { return vsqrtq_f64(a); }
};

struct Floats : Neon<float, float32x4_t> {
  static QL_INLINE Vector splat(Real a) { return vdupq_n_f32(a); }
  static QL_INLINE void store(Real* to, Vector a) { vst1q_f32(to, a); }
  static QL_INLINE void stream(Real* to, Vector a) { store(to, a); }
  static QL_INLINE Vector madd(Vector a, Vector b, Vector c) { return vfmaq_f32(c, a, b); }
  static QL_INLINE Vector nmadd(Vector a, Vector b, Vector c) { return vfmsq_f32(c, a, b); }
};

using Complex64 = SplitComplex<Doubles>;
using Complex32 = SplitComplex<Floats>;

}  // namespace
}  // namespace ql::kernels
