// Maps that take any colour matrix into SU(N): the exponential and the polar projection, for any N.
//
// Each lane takes as many steps as it needs itself, so that a site's result does not depend on the other sites
// in its vector.
#pragma once

#include "kernels/abi/links.hpp"
#include "kernels/gauge/links.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

template <class C>
QL_CPU_NOINLINE Matrix<C> product(Matrix<C> a, const Matrix<C>& b) {
  multiply<Rounding::same_everywhere>(a, b);
  return a;
}

/// diagonal + Re(factor) a
template <class C>
inline QL_INLINE Matrix<C> affine(C diagonal, C factor, Matrix<C> a) {
  QL_UNROLL for (C& entry : a.at) entry = real_mul(factor, entry);
  QL_UNROLL for (int k = 0; k < abi::matrix_size; k += abi::colours + 1) a[k] = a[k] + diagonal;
  return a;
}

template <class C>
inline QL_INLINE C squared_norm(const Matrix<C>& a) {
  C sum = C::splat(0);
  QL_UNROLL for (const C& entry : a.at) sum = sum + unfused_mul(conj(entry), entry);
  return sum;
}

template <class C>
inline QL_INLINE void replace_lanes(Matrix<C>& a, abi::LaneMask lanes, const Matrix<C>& by) {
  QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) a[k] = select(lanes, by[k], a[k]);
}

template <class C>
inline QL_INLINE Matrix<C> traceless_antihermitian(const Matrix<C>& x) {
  Matrix<C> a = adjoint(x);
  QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) a[k] = x[k] - a[k];
  return affine(real_mul(C::splat(-0.5 / abi::colours), trace_of<C>(a)), C::splat(0.5), a);
}

/// Computes exp(a) by scaling and squaring. The matrix is halved until its norm is at most 1/4, where twelve
/// terms of the series leave an error of 3e-18.
template <class C>
inline QL_DEVICE Matrix<C> exponential(Matrix<C> a) {
  constexpr int terms = 12;
  constexpr int most_halvings = 64;
  const C zero = C::splat(0);
  const C one = C::splat(1);
  abi::LaneMask halved[most_halvings];
  int halvings = 0;
  while (halvings < most_halvings && (halved[halvings] = lanes_above(squared_norm(a), 1.0 / 16)) != 0)
    a = affine(zero, select(halved[halvings++], C::splat(0.5), one), a);
  Matrix<C> sum = affine(one, C::splat(1.0 / terms), a);
  for (int k = terms - 1; k > 0; --k) sum = affine(one, C::splat(1.0 / k), product(a, sum));
  while (halvings > 0) replace_lanes(sum, halved[--halvings], product(sum, sum));
  return sum;
}

/// X (X^dagger X)^(-1/2), by the iteration of Newton and Schulz, which takes singular values from (0, sqrt 3)
/// to one. A small singular value grows by a factor of 3/2 in each step.
template <class C>
inline QL_DEVICE Matrix<C> unitary_factor(Matrix<C> x) {
  constexpr int most_steps = 100;
  const C zero = C::splat(0);
  const C one = C::splat(1);
  // The norm is an upper bound on the singular values. The tiny addend avoids a division by zero for a zero
  // matrix.
  const C scale = inverse_sqrt(squared_norm(x) + C::splat(1e-300));
  x = affine(zero, real_mul(C::splat(1.7), scale), x);
  abi::LaneMask open = first_lanes(C::lanes);
  for (int step = 0; step < most_steps && open != 0; ++step) {
    const Matrix<C> defect = affine(one, C::splat(-1), product(adjoint(x), x));
    replace_lanes(x, open, product(x, affine(one, C::splat(0.5), defect)));
    // A step squares the defect.
    open &= lanes_above(squared_norm(defect), 1e-17);
  }
  return affine(zero, select(open, C::splat(__builtin_nan("")), one), x);
}

/// Computes the determinant by the recurrence of Faddeev and LeVerrier, which needs no pivots and is stable for
/// a unitary matrix.
template <class C>
inline QL_DEVICE C determinant(const Matrix<C>& u) {
  Matrix<C> power = u;
  C coefficient = trace_of<C>(u);
  for (int k = 2; k <= abi::colours; ++k) {
    power = product(u, affine(coefficient, C::splat(-1), power));
    coefficient = real_mul(C::splat(1.0 / k), trace_of<C>(power));
  }
  return coefficient;
}

template <class C>
inline QL_DEVICE Matrix<C> without_determinant(Matrix<C> u) {
  const C phase = lane_by_lane(determinant(u), [](double& real, double& imaginary) {
    const double angle = __builtin_atan2(imaginary, real) / abi::colours;
    real = __builtin_cos(angle);
    imaginary = -__builtin_sin(angle);
  });
  QL_UNROLL for (C& entry : u.at) entry = unfused_mul(phase, entry);
  return u;
}

template <class C>
QL_DEVICE void rotate_links(const abi::Rotate& args, abi::Range vectors) {
  const abi::LaneMask live = first_lanes(args.live_lanes);
  // Spare lanes hold zeros, which have no projection.
  const C offset = select(live, C::splat(args.offset), C::splat(1));
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
    for (int i = 0; i < args.sums_per_site; ++i) {
      const std::int64_t link = vector * args.links_per_site + i;
      prefetch<Reuse::soon, Matrices<C>::bytes>(Matrices<C>::address(args.links, link));
      const Matrix<C> x =
          affine(offset, C::splat(args.scale), Matrices<C>::read(args.sums, vector * args.sums_per_site + i));
      const Matrix<C> rotation = args.map == abi::ToGroup::exponential ? exponential(traceless_antihermitian(x))
                                                                       : without_determinant(unitary_factor(x));
      Matrices<C>::write(args.links, link, product(rotation, Matrices<C>::read(args.links, link)));
    }
}

}  // namespace
}  // namespace ql::kernels
