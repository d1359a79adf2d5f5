// The QPX vector unit of Blue Gene/Q, emulated lane by lane under the names of its intrinsics.
//
// A vector4double is two complex numbers, in lanes 0,1 and 2,3. The emulation follows the published lane
// formulas and rounds each multiply-add once. It has not been compared with the hardware.
#pragma once

#include <cstdint>

namespace ql::kernels {
namespace {

struct vector4double {
  double lane[4];
  double operator[](int i) const { return lane[i]; }
};

template <class F>
vector4double lane_by_lane(const F& f) {
  return {{f(0), f(1), f(2), f(3)}};
}

/// The hardware silently rounds a misaligned address down. Doing the same turns a misaligned access into a
/// wrong result, which tests see.
template <int count, class Real>
Real* rounded_down(long byte_offset, Real* address) {
  Real* const wanted = address + byte_offset / static_cast<long>(sizeof(Real));
  return wanted - reinterpret_cast<std::uintptr_t>(wanted) / sizeof(Real) % count;
}

/// Registers are always double: floats are converted as they move.
template <class Real>
vector4double vec_ld(long byte_offset, const Real* address) {
  const Real* const from = rounded_down<4>(byte_offset, address);
  return lane_by_lane([&](int i) { return double{from[i]}; });
}

/// Loads one complex number into both halves of the register.
template <class Real>
vector4double vec_ld2(long byte_offset, const Real* address) {
  const Real* const from = rounded_down<2>(byte_offset, address);
  return lane_by_lane([&](int i) { return double{from[i % 2]}; });
}

template <class Real>
void vec_st(vector4double a, long byte_offset, Real* address) {
  Real* const to = rounded_down<4>(byte_offset, address);
  for (int i = 0; i < 4; ++i) to[i] = static_cast<Real>(a[i]);
}

/// Stores only the first complex number.
template <class Real>
void vec_st2(vector4double a, long byte_offset, Real* address) {
  Real* const to = rounded_down<2>(byte_offset, address);
  for (int i = 0; i < 2; ++i) to[i] = static_cast<Real>(a[i]);
}

inline vector4double vec_splats(double a) { return {{a, a, a, a}}; }

/// The control of vec_perm. Callers cannot treat it as numbers, just as on the hardware.
struct PermuteControl {
  int digits;
};

/// One octal digit per lane, leftmost for lane 0: 0 to 3 pick from vec_perm's a, and 4 to 7 from its b.
inline PermuteControl vec_gpci(int digits) { return {digits}; }

inline vector4double vec_perm(vector4double a, vector4double b, PermuteControl control) {
  return lane_by_lane([&](int i) {
    const int digit = control.digits >> (9 - 3 * i) & 7;
    return digit < 4 ? a[digit] : b[digit - 4];
  });
}

inline vector4double vec_add(vector4double a, vector4double b) {
  return lane_by_lane([&](int i) { return a[i] + b[i]; });
}
inline vector4double vec_sub(vector4double a, vector4double b) {
  return lane_by_lane([&](int i) { return a[i] - b[i]; });
}
inline vector4double vec_mul(vector4double a, vector4double b) {
  return lane_by_lane([&](int i) { return a[i] * b[i]; });
}
inline vector4double vec_neg(vector4double a) {
  return lane_by_lane([&](int i) { return -a[i]; });
}
/// Rounds to single precision.
inline vector4double vec_rsp(vector4double a) {
  return lane_by_lane([&](int i) { return double{static_cast<float>(a[i])}; });
}
inline vector4double vec_swdiv(vector4double a, vector4double b) {
  return lane_by_lane([&](int i) { return a[i] / b[i]; });
}
inline vector4double vec_swsqrt(vector4double a) {
  return lane_by_lane([&](int i) { return __builtin_sqrt(a[i]); });
}

// The x forms broadcast the real part of the first operand.

/// (a0 b0, a0 b1)
inline vector4double vec_xmul(vector4double a, vector4double b) {
  return lane_by_lane([&](int i) { return a[i & 2] * b[i]; });
}
/// (a0 b0 + c0, a0 b1 + c1)
inline vector4double vec_xmadd(vector4double a, vector4double b, vector4double c) {
  return lane_by_lane([&](int i) { return __builtin_fma(a[i & 2], b[i], c[i]); });
}

// The xx forms exchange the parts of the first operand, and broadcast the imaginary part of the second.

inline vector4double cross_madd(vector4double a, vector4double b, vector4double c, int negated_part) {
  return lane_by_lane([&](int i) {
    return i % 2 == negated_part ? -__builtin_fma(a[i ^ 1], b[i | 1], -c[i])
                                 : __builtin_fma(a[i ^ 1], b[i | 1], c[i]);
  });
}
/// (-a1 b1 + c0, a0 b1 + c1)
inline vector4double vec_xxnpmadd(vector4double a, vector4double b, vector4double c) {
  return cross_madd(a, b, c, 0);
}
/// (a1 b1 + c0, -a0 b1 + c1)
inline vector4double vec_xxcpnmadd(vector4double a, vector4double b, vector4double c) {
  return cross_madd(a, b, c, 1);
}

}  // namespace
}  // namespace ql::kernels
