// AVX2 with FMA.
#pragma once

#include <immintrin.h>

#include <cstdint>

#include "kernels/simd/split_complex.hpp"

namespace ql::kernels {
namespace {

/// Stores 4, 8, 16 or 32 bytes; the lanes that a halo needs nearly always have one of these sizes. The masked
/// store is slow on AMD CPUs, so it is used only for other sizes.
inline QL_INLINE void store_bytes(void* to, __m256 a, int bytes) {
  const __m128 low = _mm256_castps256_ps128(a);
  switch (bytes) {
    case 32: _mm256_storeu_ps(static_cast<float*>(to), a); break;
    case 16: _mm_storeu_ps(static_cast<float*>(to), low); break;
    case 8: _mm_storeu_si64(to, _mm_castps_si128(low)); break;
    case 4: _mm_store_ss(static_cast<float*>(to), low); break;
    default:
      _mm256_maskstore_ps(
          static_cast<float*>(to),
          _mm256_cmpgt_epi32(_mm256_set1_epi32(bytes), _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28)), a);
  }
}

struct Doubles {
  using Real = double;
  using Vector = __m256d;
  using Permutation = __m256i;
  static constexpr int lanes = 4;
  static constexpr bool few_registers = true;

  static QL_INLINE Vector splat(Real a) { return _mm256_set1_pd(a); }
  static QL_INLINE Vector load(const Real* from) { return _mm256_load_pd(from); }
  static QL_INLINE Vector load_unaligned(const Real* from) { return _mm256_loadu_pd(from); }
  static QL_INLINE void store(Real* to, Vector a) { _mm256_store_pd(to, a); }
  static QL_INLINE void store_first(Real* to, Vector a, int count) {
    store_bytes(to, _mm256_castpd_ps(a), 8 * count);
  }
  static QL_INLINE void stream(Real* to, Vector a) { _mm256_stream_pd(to, a); }
  static QL_INLINE void end_streaming() { _mm_sfence(); }
  static QL_INLINE Vector madd(Vector a, Vector b, Vector c) { return _mm256_fmadd_pd(a, b, c); }
  static QL_INLINE Vector nmadd(Vector a, Vector b, Vector c) { return _mm256_fnmadd_pd(a, b, c); }
  static QL_INLINE Vector sqrt(Vector a) { return _mm256_sqrt_pd(a); }
  /// There is no variable permutation of doubles, so each moves as the pair of floats 2 l and 2 l + 1.
  static QL_INLINE Permutation permutation(const std::uint8_t* from) {
    // GCC 11.1 and 11.2 put the bytes of _mm_loadu_si32 into the wrong element.
    int four_bytes = 0;
    __builtin_memcpy(&four_bytes, from, sizeof four_bytes);
    const __m256i lane = _mm256_cvtepu8_epi64(_mm_cvtsi32_si128(four_bytes));
    return _mm256_slli_epi64(lane, 1) | _mm256_slli_epi64(lane, 33) | _mm256_set1_epi64x(1LL << 32);
  }
  static QL_INLINE Vector permute(Vector a, Permutation p) {
    return _mm256_castps_pd(_mm256_permutevar8x32_ps(_mm256_castpd_ps(a), p));
  }
  /// The blend instruction looks at sign bits, so each lane's bit of the mask is shifted into its sign bit.
  static QL_INLINE Vector select(abi::LaneMask mask, Vector a, Vector b) {
    const __m256i signs =
        _mm256_sllv_epi64(_mm256_set1_epi64x(static_cast<long long>(mask)), _mm256_setr_epi64x(63, 62, 61, 60));
    return _mm256_blendv_pd(b, a, _mm256_castsi256_pd(signs));
  }
};

struct Floats {
  using Real = float;
  using Vector = __m256;
  using Permutation = __m256i;
  static constexpr int lanes = 8;
  static constexpr bool few_registers = true;

  static QL_INLINE Vector splat(Real a) { return _mm256_set1_ps(a); }
  static QL_INLINE Vector load(const Real* from) { return _mm256_load_ps(from); }
  static QL_INLINE Vector load_unaligned(const Real* from) { return _mm256_loadu_ps(from); }
  static QL_INLINE void store(Real* to, Vector a) { _mm256_store_ps(to, a); }
  static QL_INLINE void store_first(Real* to, Vector a, int count) { store_bytes(to, a, 4 * count); }
  static QL_INLINE void stream(Real* to, Vector a) { _mm256_stream_ps(to, a); }
  static QL_INLINE void end_streaming() { _mm_sfence(); }
  static QL_INLINE Vector madd(Vector a, Vector b, Vector c) { return _mm256_fmadd_ps(a, b, c); }
  static QL_INLINE Vector nmadd(Vector a, Vector b, Vector c) { return _mm256_fnmadd_ps(a, b, c); }
  static QL_INLINE Permutation permutation(const std::uint8_t* from) {
    return _mm256_cvtepu8_epi32(_mm_loadu_si64(from));
  }
  static QL_INLINE Vector permute(Vector a, Permutation p) { return _mm256_permutevar8x32_ps(a, p); }
  static QL_INLINE Vector select(abi::LaneMask mask, Vector a, Vector b) {
    const __m256i signs = _mm256_sllv_epi32(_mm256_set1_epi32(static_cast<int>(mask)),
                                            _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24));
    return _mm256_blendv_ps(b, a, _mm256_castsi256_ps(signs));
  }
};

using Complex64 = SplitComplex<Doubles>;
using Complex32 = SplitComplex<Floats>;

}  // namespace
}  // namespace ql::kernels
