// Gauge actions of plaquettes and rectangles.
#pragma once

#include "gauge/paths.hpp"

namespace ql {

/// S = beta times the sum over loops of c (1 - Re tr(loop) / N), where c is c1 for a rectangle and 1 - 8 c1 for
/// a plaquette.
struct GaugeAction {
  double beta = 0, c1 = 0;

  static constexpr double symanzik = -1.0 / 12, iwasaki = -0.331, dbw2 = -1.4067;

  double c0() const { return 1 - 8 * c1; }
  /// The weighted staples of U_mu(x). The action is -beta Re tr(U_mu(x) staples) / N, plus terms without that
  /// link.
  PathSum staples_of(int mu) const;

  /// `value` and `add_force` are collective.
  double value(MatrixView links) const;
  void add_force(MatrixSpan force, MatrixView links) const;
};

}  // namespace ql
