// Gauge actions of plaquettes, rectangles and parallelograms.
#pragma once

#include <optional>

#include "gauge/paths.hpp"

namespace ql {

/// S = beta times the sum over loops of c (1 - Re tr(loop) / N), where c is c0 for a plaquette, c1 for a
/// rectangle and c2 for a parallelogram.
///
/// A loop within an open boundary has the further weight cg / 2. A plaquette P that joins a
/// Schroedinger-functional boundary to the next slice has the further weight cg. It also stands in for the
/// rectangles that would cross the boundary, with the term (c1 / 2) (1 - Re tr(P^2) / N).
struct GaugeAction {
  double beta = 0, c1 = 0;
  /// The coefficients of slice 0 and of the far boundary.
  double cg = 1, cg_end = 1;
  double c2 = 0;
  /// By default c0 is 1 - 8 c1.
  std::optional<double> plaquette{};

  static constexpr double symanzik = -1.0 / 12, iwasaki = -0.331, dbw2 = -1.4067;

  /// This action with the coefficients of tadpole-improved perturbation theory, for so many HISQ flavours.
  GaugeAction one_loop(double u0, int flavours) const;

  double c0() const { return plaquette.value_or(1 - 8 * c1); }
  /// Refuses boundary coefficients for a lattice without boundaries, and parallelograms for one with them.
  void require_fit(const TimeBoundary& boundary) const;
  /// The loops of one site, with their weights c.
  PathSum loops(const TimeBoundary& boundary) const;

  /// The action as a function of U = U_mu(x) is -(beta / N) Re tr(U sum), plus -squared_weight Re tr(P^2 - 4 P)
  /// for P = U times each of the `squared` staples. The second term is flat where P is 1.
  struct Staples {
    PathSum sum, squared;
    double squared_weight;
  };
  Staples staples_of(int mu, const TimeBoundary& boundary) const;

  /// `value` and `add_force` are collective. The force is for links in SU(N).
  double value(MatrixView links) const;
  void add_force(MatrixSpan force, MatrixView links, Workspace& workspace, double factor = 1) const;

 private:
  /// Gives plaquettes, or their staples, their weights.
  PathSum as_plaquettes(const PathSum& paths, const TimeBoundary& boundary) const;
  /// The rectangles and the parallelograms.
  PathSum long_loops() const;
};

}  // namespace ql
