// The complex vector of targets that keep real and imaginary parts in separate registers.
//
// Its members and friends are all that site kernels ask of a complex vector. A target supplies either `Simd`,
// the few real primitives used below, or a complex type of its own with this interface, as qpx does.
#pragma once

#include <cstdint>

#include "kernels/simd/lanes.hpp"

namespace ql::kernels {
namespace {

template <class Simd>
struct SplitComplex {
  using C = SplitComplex;
  using Target = Simd;
  using Real = typename Simd::Real;
  using Permutation = typename Simd::Permutation;
  static constexpr int lanes = Simd::lanes;
  /// A GPU thread loads both parts of its number at once.
  static constexpr bool interleaved = requires { Simd::lane(); };
  using Vector = typename Simd::Vector;

  Vector re, im;

  // GCC would copy a plain struct in 16-byte pieces, and the next full-width load would stall on them.
  SplitComplex() = default;
  QL_INLINE SplitComplex(Vector real, Vector imaginary) : re(real), im(imaginary) {}
  QL_INLINE SplitComplex(const C& other) : re(other.re), im(other.im) {}
  QL_INLINE C& operator=(C other) {
    re = other.re;
    im = other.im;
    return *this;
  }

  static QL_INLINE C splat(double real, double imaginary = 0) {
    return {Simd::splat(static_cast<Real>(real)), Simd::splat(static_cast<Real>(imaginary))};
  }

  static QL_INLINE C load(const Real* from) {
    if constexpr (interleaved) {
      const auto own = reinterpret_cast<const Pair<Real>*>(from)[Simd::lane()];
      return {own.re, own.im};
    } else {
      return {Simd::load(from), Simd::load(from + lanes)};
    }
  }
  friend QL_INLINE void store(Real* to, C a) {
    if constexpr (interleaved) {
      reinterpret_cast<Pair<Real>*>(to)[Simd::lane()] = {a.re, a.im};
    } else {
      Simd::store(to, a.re);
      Simd::store(to + lanes, a.im);
    }
  }
  /// Stores past the caches of a CPU. Other threads see the result after end_streaming.
  friend QL_INLINE void stream(Real* to, C a) {
    if constexpr (interleaved) {
      store(to, a);
    } else {
      Simd::stream(to, a.re);
      Simd::stream(to + lanes, a.im);
    }
  }
  static QL_INLINE void end_streaming() { Simd::end_streaming(); }

  /// Loads the first `count` lanes from 2 count reals, which need not be aligned. It may read a whole vector
  /// further.
  static QL_INLINE C load_packed(const Real* from, int count) {
    return {Simd::load_unaligned(from), Simd::load_unaligned(from + count)};
  }
  friend QL_INLINE void store_packed(Real* to, C a, int count) {
    Simd::store_first(to, a.re, count);
    Simd::store_first(to + count, a.im, count);
  }

  /// The real or imaginary parts of the lanes that this thread holds.
  using Parts = Lanes<Real, (interleaved ? 1 : lanes)>;
  static QL_INLINE C from_parts(Parts real, Parts imaginary) {
    return {__builtin_bit_cast(Vector, real), __builtin_bit_cast(Vector, imaginary)};
  }
  friend QL_INLINE Parts real_parts(C a) { return __builtin_bit_cast(Parts, a.re); }
  friend QL_INLINE Parts imaginary_parts(C a) { return __builtin_bit_cast(Parts, a.im); }

  static QL_INLINE Permutation permutation(const std::uint8_t* from) { return Simd::permutation(from); }
  friend QL_INLINE C permute(C a, Permutation p) { return {Simd::permute(a.re, p), Simd::permute(a.im, p)}; }
  /// The lanes of a whose bit is set, and the others of b.
  friend QL_INLINE C select(abi::LaneMask mask, C a, C b) {
    return {Simd::select(mask, a.re, b.re), Simd::select(mask, a.im, b.im)};
  }

  friend QL_INLINE C operator+(C a, C b) { return {a.re + b.re, a.im + b.im}; }
  friend QL_INLINE C operator-(C a, C b) { return {a.re - b.re, a.im - b.im}; }
  /// a + i b
  friend QL_INLINE C plus_i(C a, C b) { return {a.re - b.im, a.im + b.re}; }
  /// a - i b
  friend QL_INLINE C minus_i(C a, C b) { return {a.re + b.im, a.im - b.re}; }
  friend QL_INLINE C conj(C a) { return {a.re, -a.im}; }

  friend QL_INLINE C operator*(C a, C b) {
    return {Simd::nmadd(a.im, b.im, a.re * b.re), Simd::madd(a.im, b.re, a.re * b.im)};
  }
  /// a b, with each of the four real products rounded.
  friend QL_INLINE C unfused_mul(C a, C b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
  /// conj(a) b
  friend QL_INLINE C conj_mul(C a, C b) {
    return {Simd::madd(a.im, b.im, a.re * b.re), Simd::nmadd(a.im, b.re, a.re * b.im)};
  }
  /// c + a b
  friend QL_INLINE C madd(C a, C b, C c) {
    return {Simd::nmadd(a.im, b.im, Simd::madd(a.re, b.re, c.re)),
            Simd::madd(a.im, b.re, Simd::madd(a.re, b.im, c.im))};
  }
  /// c - a b
  friend QL_INLINE C nmadd(C a, C b, C c) {
    return {Simd::madd(a.im, b.im, Simd::nmadd(a.re, b.re, c.re)),
            Simd::nmadd(a.im, b.re, Simd::nmadd(a.re, b.im, c.im))};
  }
  /// c + conj(a) b
  friend QL_INLINE C conj_madd(C a, C b, C c) {
    return {Simd::madd(a.im, b.im, Simd::madd(a.re, b.re, c.re)),
            Simd::nmadd(a.im, b.re, Simd::madd(a.re, b.im, c.im))};
  }
  /// Re(a) b
  friend QL_INLINE C real_mul(C a, C b) { return {a.re * b.re, a.re * b.im}; }
  /// c + Re(a) b
  friend QL_INLINE C real_madd(C a, C b, C c) {
    return {Simd::madd(a.re, b.re, c.re), Simd::madd(a.re, b.im, c.im)};
  }
  /// Returns a, rounded as it would be by storing it and loading it again.
  friend QL_INLINE C as_stored(C a) { return a; }
  /// Returns a, and forces it into registers. On x86 GCC would otherwise load it again for each multiply-add,
  /// and loads would set the pace.
  friend QL_INLINE C held(C a) {
#if defined(QL_TUNED) && defined(__x86_64__)
    __asm__("" : "+v"(a.re), "+v"(a.im));
#endif
    return a;
  }
  /// Im(a) + i Re(a)
  friend QL_INLINE C swap_parts(C a) { return {a.im, a.re}; }
  /// 1 / sqrt(Re(a)), as a real part.
  friend QL_INLINE C inverse_sqrt(C a) { return {Simd::splat(1) / Simd::sqrt(a.re), Simd::splat(0)}; }
};

}  // namespace
}  // namespace ql::kernels
