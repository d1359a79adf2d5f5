// The complex vector of QPX: two sites, real and imaginary parts interleaved, multiplied by cross
// multiply-adds. kernels/simd/split_complex.hpp says what each function computes.
#pragma once

#include <cstdint>

#include "arch/qpx/vector4double.hpp"
#include "kernels/simd/lanes.hpp"

namespace ql::kernels {
namespace {

template <class Stored>
struct QpxComplex {
  using C = QpxComplex;
  using Real = Stored;
  using Permutation = PermuteControl;
  static constexpr int lanes = 2;
  static constexpr bool interleaved = true;
  static constexpr long complex_bytes = 2 * sizeof(Real);

  alignas(32) vector4double v;

  /// The two operands of vec_perm hold four complex numbers. Returns the control that picks those at the places
  /// `first` and `second`.
  static Permutation pick(int first, int second) { return vec_gpci(first * 02200 + second * 022 + 0101); }

  static C splat(double real, double imaginary = 0) {
    return {vec_perm(vec_splats(real), vec_splats(imaginary), vec_gpci(00404))};
  }

  static C load(const Real* from) { return {vec_ld(0, from)}; }
  friend void store(Real* to, C a) { vec_st(a.v, 0, to); }
  friend void stream(Real* to, C a) { vec_st(a.v, 0, to); }
  static void end_streaming() {}

  // A packed record is aligned only to a complex number, so each number is loaded or stored by itself.
  static C load_packed(const Real* from, int count) {
    return {vec_perm(vec_ld2(0, from), vec_ld2((count - 1) * complex_bytes, from), pick(0, 2))};
  }
  friend void store_packed(Real* to, C a, int count) {
    vec_st2(a.v, 0, to);
    if (count == 2) vec_st2(vec_perm(a.v, a.v, pick(1, 0)), complex_bytes, to);
  }

  using Parts = Lanes<Real, lanes>;
  static C from_parts(Parts real, Parts imaginary) {
    alignas(32) const Real numbers[] = {real[0], imaginary[0], real[1], imaginary[1]};
    return load(numbers);
  }
  friend Parts real_parts(C a) {
    alignas(32) Real numbers[2 * lanes];
    store(numbers, a);
    return Parts{numbers[0], numbers[2]};
  }
  friend Parts imaginary_parts(C a) { return real_parts(swap_parts(a)); }

  static Permutation permutation(const std::uint8_t* from) { return pick(from[0], from[1]); }
  friend C permute(C a, Permutation p) { return {vec_perm(a.v, a.v, p)}; }
  friend C select(abi::LaneMask mask, C a, C b) {
    return {vec_perm(a.v, b.v, pick((mask & 1) != 0 ? 0 : 2, (mask & 2) != 0 ? 1 : 3))};
  }

  friend C operator+(C a, C b) { return {vec_add(a.v, b.v)}; }
  friend C operator-(C a, C b) { return {vec_sub(a.v, b.v)}; }
  friend C plus_i(C a, C b) { return {vec_xxnpmadd(b.v, vec_splats(1), a.v)}; }
  friend C minus_i(C a, C b) { return {vec_xxcpnmadd(b.v, vec_splats(1), a.v)}; }
  friend C conj(C a) { return {vec_mul(a.v, splat(1, -1).v)}; }

  friend C operator*(C a, C b) { return {vec_xxnpmadd(b.v, a.v, vec_xmul(a.v, b.v))}; }
  friend C unfused_mul(C a, C b) {
    return {vec_add(vec_xmul(a.v, b.v), vec_xxnpmadd(b.v, a.v, vec_splats(0)))};
  }
  friend C conj_mul(C a, C b) { return {vec_xxcpnmadd(b.v, a.v, vec_xmul(a.v, b.v))}; }
  friend C madd(C a, C b, C c) { return {vec_xxnpmadd(b.v, a.v, vec_xmadd(a.v, b.v, c.v))}; }
  friend C nmadd(C a, C b, C c) { return madd(C{vec_neg(a.v)}, b, c); }
  friend C conj_madd(C a, C b, C c) { return {vec_xxcpnmadd(b.v, a.v, vec_xmadd(a.v, b.v, c.v))}; }
  friend C real_mul(C a, C b) { return {vec_xmul(a.v, b.v)}; }
  friend C real_madd(C a, C b, C c) { return {vec_xmadd(a.v, b.v, c.v)}; }
  friend C as_stored(C a) { return {sizeof(Real) == sizeof(float) ? vec_rsp(a.v) : a.v}; }
  friend C held(C a) { return a; }
  friend C swap_parts(C a) { return {vec_perm(a.v, a.v, vec_gpci(01032))}; }
  friend C inverse_sqrt(C a) { return {vec_swdiv(splat(1).v, vec_swsqrt(vec_xmul(a.v, vec_splats(1))))}; }
};

using Complex64 = QpxComplex<double>;
using Complex32 = QpxComplex<float>;

}  // namespace
}  // namespace ql::kernels
