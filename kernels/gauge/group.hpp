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

/// The traceless anti-Hermitian part of x, times a factor.
template <class C>
inline QL_INLINE Matrix<C> traceless_antihermitian(const Matrix<C>& x, double factor = 1) {
  constexpr int n = abi::colours;
  const C half = C::splat(factor / 2);
  Matrix<C> a;
  QL_UNROLL for (int i = 0; i < n; ++i) QL_UNROLL for (int j = i; j < n; ++j) {
    a[i * n + j] = real_mul(half, x[i * n + j] - conj(x[j * n + i]));
    if (j > i) a[j * n + i] = C::splat(0) - conj(a[i * n + j]);
  }
  const C mean = real_mul(C::splat(1.0 / n), trace_of<C>(a));
  QL_UNROLL for (int i = 0; i < n; ++i) a[i * n + i] = a[i * n + i] - mean;
  return a;
}

/// Twelve terms of the series of exp(a) leave an error of 3e-18 if the norm of a is at most 1/4.
constexpr int exponential_terms = 12;
constexpr double most_squared_norm = 1.0 / 16;

/// That series for a traceless anti-Hermitian 3 x 3 matrix, given its square. By the theorem of Cayley and
/// Hamilton, a^3 = det a + (tr a^2 / 2) a, so Horner's scheme can run on the three coefficients of 1, a and
/// a^2.
template <Rounding rounding, class C>
inline QL_INLINE Matrix<C> series_of_three_colours(const Matrix<C>& a, const Matrix<C>& square) {
  constexpr int n = abi::colours;
  const C half_trace = real_mul(C::splat(0.5), trace_of<C>(square));
  // The terms of tr a^3 below the diagonal are minus the conjugates of those above it.
  C cube_trace = C::splat(0);
  QL_UNROLL for (int i = 0; i < n; ++i) QL_UNROLL for (int j = i + 1; j < n; ++j) cube_trace =
      rounded_madd<rounding>(square[i * n + j], a[j * n + i], cube_trace);
  cube_trace = cube_trace - conj(cube_trace);
  QL_UNROLL for (int k = 0; k < abi::matrix_size; k += n + 1) cube_trace =
      cube_trace + real_mul(square[k], a[k]);
  const C determinant = real_mul(C::splat(1.0 / 3), cube_trace);

  double factorial = 1;
  QL_UNROLL for (int k = 2; k <= exponential_terms - 2; ++k) factorial *= k;
  const double next = factorial * (exponential_terms - 1);
  C of_power[] = {C::splat(1 / factorial), C::splat(1 / next), C::splat(1 / (next * exponential_terms))};
  QL_UNROLL for (int k = exponential_terms - 2; k > 0; --k) {
    factorial /= k;
    const C of_cube = of_power[2];
    of_power[2] = of_power[1];
    of_power[1] = of_power[0] + real_mul(half_trace, of_cube);
    of_power[0] = rounded_madd<rounding>(determinant, of_cube, C::splat(1 / factorial));
  }
  Matrix<C> sum;
  QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) {
    sum[k] = rounded_madd<rounding>(of_power[1], a[k], rounded_mul<rounding>(of_power[2], square[k]));
    if (k % (n + 1) == 0) sum[k] = sum[k] + of_power[0];
  }
  return sum;
}

/// The square of an anti-Hermitian matrix, which is Hermitian.
template <Rounding rounding, class C>
inline QL_INLINE Matrix<C> square_of_antihermitian(const Matrix<C>& a) {
  constexpr int n = abi::colours;
  Matrix<C> square;
  QL_UNROLL for (int i = 0; i < n; ++i) QL_UNROLL for (int j = i; j < n; ++j) {
    C sum = rounded_mul<rounding>(a[i * n], a[j]);
    QL_UNROLL for (int k = 1; k < n; ++k) sum = rounded_madd<rounding>(a[i * n + k], a[k * n + j], sum);
    square[i * n + j] = j > i ? sum : real_part(sum);
    if (j > i) square[j * n + i] = conj(sum);
  }
  return square;
}

/// Computes exp(a) for a traceless anti-Hermitian a. The matrix is halved until the series suits it, and the
/// result is squared as often.
template <Rounding rounding, class C>
inline QL_INLINE Matrix<C> exponential(Matrix<C> a) {
  constexpr int most_halvings = 64;
  const C zero = C::splat(0);
  const C one = C::splat(1);
  abi::LaneMask halved[most_halvings];
  int halvings = 0;
  Matrix<C> square = square_of_antihermitian<rounding>(a);
  while (halvings < most_halvings &&
         (halved[halvings] = lanes_above(zero - trace_of<C>(square), most_squared_norm)) != 0) {
    const C factor = select(halved[halvings++], C::splat(0.5), one);
    a = affine(zero, factor, a);
    square = affine(zero, real_mul(factor, factor), square);
  }
  Matrix<C> sum;
  if constexpr (abi::colours == 3) {
    sum = series_of_three_colours<rounding>(a, square);
  } else {
    sum = affine(one, C::splat(1.0 / exponential_terms), a);
    for (int k = exponential_terms - 1; k > 0; --k)
      sum = affine(one, C::splat(1.0 / k), product<rounding>(a, sum));
  }
  while (halvings > 0) replace_lanes(sum, halved[--halvings], product<rounding>(sum, sum));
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
    const double angle = ::atan2(imaginary, real) / abi::colours;
    real = ::cos(angle);
    imaginary = -::sin(angle);
  });
  QL_UNROLL for (C& entry : u.at) entry = unfused_mul(phase, entry);
  return u;
}

/// Multiplies each link from the left by rotation_of(its matrix in args.sums).
template <class C, Rounding rounding, class RotationOf>
inline QL_INLINE void rotate_by(const abi::Rotate& args, abi::Range vectors, const RotationOf& rotation_of) {
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
    for (int i = 0; i < args.sums_per_site; ++i) {
      const std::int64_t link = vector * args.links_per_site + i;
      const std::int64_t sum = vector * args.sums_per_site + i;
      prefetch<Reuse::soon, Matrices<C>::bytes>(Matrices<C>::address(args.sums, sum + args.sums_per_site));
      const Matrix<C> rotation = rotation_of(Matrices<C>::read(args.sums, sum));
      prefetch<Reuse::soon, Matrices<C>::bytes>(Matrices<C>::address(args.links, link + args.links_per_site));
      const Matrix<C> old = Matrices<C>::read(args.links, link);
      QL_UNROLL for (int row = 0; row < abi::colours; ++row) Spins<C>::write(
          args.links, link * abi::colours + row, row_of_product<rounding>(rotation, *opaque(&old), row));
    }
}

template <class C, Rounding rounding>
QL_DEVICE void exponentiate(const abi::Rotate& args, abi::Range vectors) {
  rotate_by<C, rounding>(args, vectors, [&](const Matrix<C>& x) QL_LAMBDA {
    return exponential<rounding>(traceless_antihermitian(x, args.number));
  });
}

template <class C>
QL_DEVICE void project_to_group(const abi::Rotate& args, abi::Range vectors) {
  // Spare lanes hold zeros, which have no projection.
  const C offset = select(first_lanes(args.live_lanes), C::splat(args.number), C::splat(1));
  rotate_by<C, Rounding::same_everywhere>(args, vectors, [&](const Matrix<C>& x) QL_LAMBDA {
    return without_determinant(unitary_factor(affine(offset, C::splat(1), x)));
  });
}

}  // namespace
}  // namespace ql::kernels
