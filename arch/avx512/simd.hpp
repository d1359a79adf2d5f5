// AVX-512F and nothing more, so that this target runs on Knights Landing.
#pragma once

#include <immintrin.h>

#include <cstdint>

#include "kernels/simd/split_complex.hpp"

namespace ql::kernels {
namespace {

// Where an intrinsic has an all-ones mask, its plain form makes GCC 12 warn of an uninitialised variable in its
// own header. The instruction is the same.
struct Doubles {
  using Real = double;
  using Vector = __m512d;
  using Permutation = __m512i;
  static constexpr int lanes = 8;
  static constexpr __mmask8 all = 0xff;

  static QL_INLINE Vector splat(Real a) { return _mm512_set1_pd(a); }
  static QL_INLINE Vector load(const Real* from) { return _mm512_load_pd(from); }
  static QL_INLINE Vector load_unaligned(const Real* from) { return _mm512_loadu_pd(from); }
  static QL_INLINE void store(Real* to, Vector a) { _mm512_store_pd(to, a); }
  static QL_INLINE void store_first(Real* to, Vector a, int count) {
    _mm512_mask_storeu_pd(to, static_cast<__mmask8>((1U << count) - 1), a);
  }
  static QL_INLINE void stream(Real* to, Vector a) { _mm512_stream_pd(to, a); }
  static QL_INLINE void end_streaming() { _mm_sfence(); }
  static QL_INLINE Vector madd(Vector a, Vector b, Vector c) { return _mm512_fmadd_pd(a, b, c); }
  static QL_INLINE Vector nmadd(Vector a, Vector b, Vector c) { return _mm512_fnmadd_pd(a, b, c); }
  static QL_INLINE Vector sqrt(Vector a) { return _mm512_maskz_sqrt_pd(all, a); }
  static QL_INLINE Permutation permutation(const std::uint8_t* from) {
    return _mm512_maskz_cvtepu8_epi64(all, _mm_loadu_si64(from));
  }
  static QL_INLINE Vector permute(Vector a, Permutation p) { return _mm512_maskz_permutexvar_pd(all, p, a); }
  static QL_INLINE Vector select(abi::LaneMask mask, Vector a, Vector b) {
    return _mm512_mask_blend_pd(static_cast<__mmask8>(mask), b, a);
  }
};

struct Floats {
  using Real = float;
  using Vector = __m512;
  using Permutation = __m512i;
  static constexpr int lanes = 16;
  static constexpr __mmask16 all = 0xffff;

  static QL_INLINE Vector splat(Real a) { return _mm512_set1_ps(a); }
  static QL_INLINE Vector load(const Real* from) { return _mm512_load_ps(from); }
  static QL_INLINE Vector load_unaligned(const Real* from) { return _mm512_loadu_ps(from); }
  static QL_INLINE void store(Real* to, Vector a) { _mm512_store_ps(to, a); }
  static QL_INLINE void store_first(Real* to, Vector a, int count) {
    _mm512_mask_storeu_ps(to, static_cast<__mmask16>((1U << count) - 1), a);
  }
  static QL_INLINE void stream(Real* to, Vector a) { _mm512_stream_ps(to, a); }
  static QL_INLINE void end_streaming() { _mm_sfence(); }
  static QL_INLINE Vector madd(Vector a, Vector b, Vector c) { return _mm512_fmadd_ps(a, b, c); }
  static QL_INLINE Vector nmadd(Vector a, Vector b, Vector c) { return _mm512_fnmadd_ps(a, b, c); }
  static QL_INLINE Permutation permutation(const std::uint8_t* from) {
    return _mm512_maskz_cvtepu8_epi32(all, _mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
  }
  static QL_INLINE Vector permute(Vector a, Permutation p) { return _mm512_maskz_permutexvar_ps(all, p, a); }
  static QL_INLINE Vector select(abi::LaneMask mask, Vector a, Vector b) {
    return _mm512_mask_blend_ps(static_cast<__mmask16>(mask), b, a);
  }
};

using Complex64 = SplitComplex<Doubles>;
using Complex32 = SplitComplex<Floats>;

}  // namespace
}  // namespace ql::kernels
