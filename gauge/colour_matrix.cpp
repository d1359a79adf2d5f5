#include "gauge/colour_matrix.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

namespace ql {
namespace {

constexpr int n = abi::colours;

/// The complex conjugates of the last row's cofactors. If the other rows are orthonormal, this row completes
/// them to a matrix of SU(N).
inline ColourVector last_row(const ColourMatrix& u) {
  ColourVector row;
#pragma GCC unroll 6
  for (int c = 0; c < n; ++c) {
    // With the columns taken cyclically, an odd N needs no signs.
    const auto entry = [&](int i, int j) { return u[i][(c + 1 + j) % n]; };
    if constexpr (n == 3) {
      row[c] = std::conj(entry(0, 0) * entry(1, 1) - entry(0, 1) * entry(1, 0));
    } else {
      Eigen::Matrix<std::complex<double>, n - 1, n - 1> minor;
      for (int i = 0; i < n - 1; ++i)
        for (int j = 0; j < n - 1; ++j) minor(i, j) = entry(i, j);
      row[c] = std::conj(minor.determinant()) * (n % 2 == 0 && c % 2 == 0 ? -1.0 : 1.0);
    }
  }
  return row;
}

std::complex<double> dot(const ColourVector& a, const ColourVector& b) {
  std::complex<double> sum = std::conj(a[0]) * b[0];
#pragma GCC unroll 6
  for (int c = 1; c < n; ++c) sum += std::conj(a[c]) * b[c];
  return sum;
}

void normalise(ColourVector& a) {
  const double scale = 1 / std::sqrt(dot(a, a).real());
  for (auto& entry : a) entry *= scale;
}

}  // namespace

bool is_finite(const ColourMatrix& u) {
  double zero_if_finite = 0;
  for (const ColourVector& row : u)
    for (const auto& entry : row) zero_if_finite += 0 * entry.real() + 0 * entry.imag();
  return zero_if_finite == 0;
}

std::complex<double> determinant(const ColourMatrix& u) { return dot(last_row(u), u.back()); }

ColourMatrix reunitarised(ColourMatrix u) {
  for (int row = 0; row < n - 1; ++row) {
    // Two passes are made, because for nearly parallel rows the first leaves an overlap well above rounding.
    for (int pass = 0; pass < 2; ++pass)
      for (int earlier = 0; earlier < row; ++earlier) {
        const std::complex<double> overlap = dot(u[earlier], u[row]);
        for (int c = 0; c < n; ++c) u[row][c] -= overlap * u[earlier][c];
      }
    normalise(u[row]);
  }
  u.back() = last_row(u);
  return u;
}

double compression_error(const ColourMatrix& u) {
  if (abi::fewest_rows == n) return 0;
  ColourMatrix transposed;
#pragma GCC unroll 36
  for (int k = 0; k < abi::matrix_size; ++k) transposed[k / n][k % n] = u[k % n][k / n];
  const ColourVector row = last_row(u);
  const ColourVector column = last_row(transposed);
  double worst = 0;
  for (int c = 0; c < n; ++c)
    worst = std::max({worst, std::norm(row[c] - u.back()[c]), std::norm(column[c] - u[c].back())});
  return std::sqrt(worst);
}

}  // namespace ql
