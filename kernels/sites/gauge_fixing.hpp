// The local steps of Coulomb and Landau gauge fixing, given the sum K over a site's neighbours.
#pragma once

#include "kernels/sites/subgroups.hpp"

namespace ql::kernels {
namespace {

/// The numbers of a site's transformation g, which follows its four links.
inline QL_INLINE LaneNumbers<double> transformation_at(void* field, const Site& site) {
  return site.in(field, link_numbers + abi::matrix_size, link_numbers);
}

inline QL_INLINE void start_gauge(const abi::StartGauge& args, const Site& site) {
  ColourMatrix one;
  QL_UNROLL for (int c = 0; c < abi::colours; ++c) one[c][c] = {1, 0};
  set_matrix(transformation_at(args.field, site), 0, one);
}

/// Overrelaxes g along the two generators that mix the rows i and j.
inline QL_INLINE void relax_off_diagonal(ColourMatrix& g, const ColourMatrix& sum, int i, int j, double omega) {
  const double a = product_entry(g, sum, i, i).re + product_entry(g, sum, j, j).re;
  const Number b = conj(product_entry(g, sum, j, i)) - product_entry(g, sum, i, j);
  const double length = sqrt(a * a + squared(b));
  if (length == 0) return;
  // The best rotation is v = (a, b) / length. Normalising 1 + omega (v - 1) gives the power omega of v for
  // small angles, and for any omega from 1 to 2 it cannot lower the functional.
  const double beyond = a + (1 / omega - 1) * length;
  const double scale = 1 / sqrt(beyond * beyond + squared(b));
  rotate_rows(g, {{beyond * scale, 0}, b * scale}, i, j);
}

/// Overrelaxes g along the generator diag(1, ..., 1, -k, 0, ..., 0), which has k ones.
inline QL_INLINE void relax_diagonal(ColourMatrix& g, const ColourMatrix& sum, int k, double omega) {
  Number upper;
  QL_UNROLL for (int i = 0; i < k; ++i) upper = upper + product_entry(g, sum, i, i);
  const Number lower = product_entry(g, sum, k, k);
  // This is Newton's step with an upper bound in place of the curvature, so it cannot lower the functional.
  const double curvature = sqrt(squared(upper)) + k * k * sqrt(squared(lower));
  if (curvature == 0) return;
  const Number half_turn{2 * curvature, omega * (k * lower.im - upper.im)};
  const Number phase = half_turn * half_turn * (1 / squared(half_turn));
  Number opposite{1, 0};
  QL_UNROLL for (int i = 0; i < k; ++i) {
    QL_UNROLL for (Number& entry : g.at[i]) entry = phase * entry;
    opposite = opposite * conj(phase);
  }
  QL_UNROLL for (Number& entry : g.at[k]) entry = opposite * entry;
}

/// Whole SU(2) subgroups would share their diagonal generators. In SU(3) the three overrelaxed steps would then
/// nearly cancel along one of those, and convergence would take several times as many iterations.
inline QL_INLINE void relax_gauge(const abi::RelaxGauge& args, const Site& site) {
  if (args.sites.chosen_slices[site.global(time_axis)] == 0) return;
  const auto stored = transformation_at(args.sites.field, site);
  const ColourMatrix sum = matrix_from(site.in(args.sites.sums, abi::matrix_size), 0);
  ColourMatrix g = matrix_from(stored, 0);
  QL_UNROLL for (int j = 1; j < abi::colours; ++j) {
    QL_UNROLL for (int i = 0; i < j; ++i) relax_off_diagonal(g, sum, i, j, args.overrelaxation);
    relax_diagonal(g, sum, j, args.overrelaxation);
  }
  set_matrix(stored, 0, args.reunitarises ? reunitarised(g) : g);
}

inline QL_INLINE void measure_gauge(const abi::MeasureGauge& args, const Site& site) {
  constexpr int n = abi::colours;
  if (args.sites.chosen_slices[site.global(time_axis)] == 0) return;
  const ColourMatrix g = matrix_from(transformation_at(args.sites.field, site), 0);
  const ColourMatrix sum = matrix_from(site.in(args.sites.sums, abi::matrix_size), 0);
  ColourMatrix w;
  Number trace;
  QL_UNROLL for (int row = 0; row < n; ++row) {
    QL_UNROLL for (int column = 0; column < n; ++column) w[row][column] = product_entry(g, sum, row, column);
    trace = trace + w[row][row];
  }
  if (args.quantity == abi::MeasureGauge::Quantity::trace) return site.add(0, {trace.re, 0});
  double square = 0;
  QL_UNROLL for (int row = 0; row < n; ++row) {
    const double diagonal = w[row][row].im - trace.im / n;
    square += diagonal * diagonal;
    QL_UNROLL for (int column = 0; column < row; ++column) square +=
        squared(w[row][column] - conj(w[column][row])) / 2;
  }
  site.add(0, {square, 0});
}

}  // namespace
}  // namespace ql::kernels
