#include "gauge/colour_matrix.hpp"

#include <algorithm>
#include <cmath>

namespace ql {
namespace {

static_assert(abi::colours == 3, "cross products need three colours");

inline ColourVector third_row(const ColourVector& a, const ColourVector& b) {
  return {std::conj(a[1] * b[2] - a[2] * b[1]), std::conj(a[2] * b[0] - a[0] * b[2]),
          std::conj(a[0] * b[1] - a[1] * b[0])};
}

std::complex<double> dot(const ColourVector& a, const ColourVector& b) {
  return std::conj(a[0]) * b[0] + std::conj(a[1]) * b[1] + std::conj(a[2]) * b[2];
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

ColourMatrix reunitarised(ColourMatrix u) {
  normalise(u[0]);
  // Twice, because nearly parallel rows leave the first pass with an overlap well above rounding.
  for (int pass = 0; pass < 2; ++pass) {
    const std::complex<double> overlap = dot(u[0], u[1]);
    for (int c = 0; c < abi::colours; ++c) u[1][c] -= overlap * u[0][c];
  }
  normalise(u[1]);
  u[2] = third_row(u[0], u[1]);
  return u;
}

double compression_error(const ColourMatrix& u) {
  const ColourVector row = third_row(u[0], u[1]);
  const ColourVector column = third_row({u[0][0], u[1][0], u[2][0]}, {u[0][1], u[1][1], u[2][1]});
  double worst = 0;
  for (int c = 0; c < abi::colours; ++c)
    worst = std::max({worst, std::norm(row[c] - u[2][c]), std::norm(column[c] - u[c][2])});
  return std::sqrt(worst);
}

}  // namespace ql
