// One complex number and one colour matrix, for kernels that work site by site. A GPU cannot use std::complex.
#pragma once

#include <math.h>  // NOLINT(modernize-deprecated-headers): a GPU has these functions in the global namespace.

#include "kernels/abi/backend.hpp"
#include "kernels/simd/unroll.hpp"

namespace ql::kernels {
namespace {

constexpr double two_pi = 6.283185307179586476925286766559;

struct Number {
  double re = 0, im = 0;

  friend QL_INLINE Number operator+(Number a, Number b) { return {a.re + b.re, a.im + b.im}; }
  friend QL_INLINE Number operator-(Number a, Number b) { return {a.re - b.re, a.im - b.im}; }
  friend QL_INLINE Number operator*(Number a, Number b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend QL_INLINE Number operator*(Number a, double b) { return {a.re * b, a.im * b}; }
  friend QL_INLINE Number operator/(Number a, double b) { return {a.re / b, a.im / b}; }
  friend QL_INLINE Number conj(Number a) { return {a.re, -a.im}; }
  friend QL_INLINE double squared(Number a) { return a.re * a.re + a.im * a.im; }
  friend QL_INLINE double modulus(Number a) { return hypot(a.re, a.im); }
  friend QL_INLINE bool is_one(Number a) { return a.re == 1 && a.im == 0; }
};

inline QL_INLINE Number number_at(const double* parts) { return {parts[0], parts[1]}; }
inline QL_INLINE Number polar(double radius, double angle) {
  return {radius * cos(angle), radius * sin(angle)};
}

template <int n>
struct Square {
  Number at[n][n];

  QL_INLINE Number* operator[](int row) { return at[row]; }
  QL_INLINE const Number* operator[](int row) const { return at[row]; }
};
using ColourMatrix = Square<abi::colours>;

/// Reads matrix number `which` from a sequence of complex numbers that holds one matrix after another.
template <class Numbers>
inline QL_INLINE ColourMatrix matrix_from(const Numbers& numbers, int which) {
  ColourMatrix u;
  QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) u[k / abi::colours][k % abi::colours] =
      numbers[which * abi::matrix_size + k];
  return u;
}

template <class Numbers>
inline QL_INLINE void set_matrix(const Numbers& numbers, int which, const ColourMatrix& u) {
  QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k)
      numbers.set(which * abi::matrix_size + k, u[k / abi::colours][k % abi::colours]);
}

inline QL_INLINE bool is_finite(const ColourMatrix& u) {
  double zero_if_finite = 0;
  QL_UNROLL for (const auto& row : u.at) QL_UNROLL for (const Number& entry : row) zero_if_finite +=
      0 * entry.re + 0 * entry.im;
  return zero_if_finite == 0;
}

/// The cofactor of the entry in this column of the last row.
template <int n>
inline QL_INLINE Number cofactor(const Square<n>& u, int column) {
  // With the columns taken cyclically, an odd n needs no signs.
  const auto entry = [&](int i, int j) QL_LAMBDA { return u[i][(column + 1 + j) % n]; };
  Number result;
  if constexpr (n == 2) {
    result = entry(0, 0);
  } else if constexpr (n == 3) {
    result = entry(0, 0) * entry(1, 1) - entry(0, 1) * entry(1, 0);
  } else {
    Square<n - 1> minor;
    for (int k = 0; k < (n - 1) * (n - 1); ++k)
      minor[k / (n - 1)][k % (n - 1)] = entry(k / (n - 1), k % (n - 1));
    QL_CPU_NO_UNROLL for (int j = 0; j < n - 1; ++j) result = result + cofactor(minor, j) * minor[n - 2][j];
  }
  return n % 2 == 0 && column % 2 == 0 ? result * -1.0 : result;
}

inline QL_INLINE Number determinant(const ColourMatrix& u) {
  Number sum = cofactor(u, 0) * u[abi::colours - 1][0];
  QL_UNROLL for (int c = 1; c < abi::colours; ++c) sum = sum + cofactor(u, c) * u[abi::colours - 1][c];
  return sum;
}

/// Orthonormalises all rows but the last by Gram-Schmidt, and completes them to an SU(N) matrix. The result is
/// not finite if those rows are linearly dependent.
inline QL_INLINE ColourMatrix reunitarised(ColourMatrix u) {
  constexpr int n = abi::colours;
  const auto dot = [&](int left, int right) QL_LAMBDA {
    Number sum = conj(u[left][0]) * u[right][0];
    QL_UNROLL for (int c = 1; c < n; ++c) sum = sum + conj(u[left][c]) * u[right][c];
    return sum;
  };
  QL_UNROLL for (int row = 0; row < n - 1; ++row) {
    // Two passes are made, because for nearly parallel rows the first leaves an overlap well above rounding.
    QL_UNROLL for (int pass = 0; pass < 2; ++pass) QL_UNROLL for (int earlier = 0; earlier < row; ++earlier) {
      const Number overlap = dot(earlier, row);
      QL_UNROLL for (int c = 0; c < n; ++c) u[row][c] = u[row][c] - overlap * u[earlier][c];
    }
    const double scale = 1 / sqrt(dot(row, row).re);
    QL_UNROLL for (int c = 0; c < n; ++c) u[row][c] = u[row][c] * scale;
  }
  QL_UNROLL for (int c = 0; c < n; ++c) u[n - 1][c] = conj(cofactor(u, c));
  return u;
}

}  // namespace
}  // namespace ql::kernels
