// Coulomb and Landau gauge, by even-odd overrelaxation.
//
// The transformation g(x) takes the links to U'_mu(x) = g(x) U_mu(x) g(x + mu)^dagger, and a quark field to
// g(x) psi(x). It is chosen so that the functional, the mean of Re tr U'_mu(x) / N, is at a local maximum. With
// A_mu the traceless part of (U'_mu - U'_mu^dagger) / 2i, the divergence
//
//     D(x) = sum over mu of A_mu(x) - A_mu(x - mu)
//
// then vanishes. Theta is the mean over sites of tr D(x)^2 / N. The index mu runs over x, y and z in Coulomb
// gauge, and also over t in Landau gauge.
//
// An open boundary in time restricts nothing, and the links that would leave it are missing from D. On a
// Schroedinger-functional boundary g is 1, so that the boundary's links keep their values, and the sites of
// that boundary do not count in theta.
#pragma once

#include <optional>

#include "gauge/gauge_field.hpp"

namespace ql {

struct GaugeFixing {
  enum class Gauge { coulomb, landau };

  Gauge gauge = Gauge::coulomb;
  /// The largest theta that is accepted. In Coulomb gauge every time slice must meet it, and each slice stops
  /// as soon as it does.
  double tolerance = 1e-14;
  /// An iteration updates every site once.
  int max_iterations = 100000;
  /// From 1 up to, but without, 2. By default it is chosen from the lattice's extents.
  std::optional<double> overrelaxation{};
  /// The only time slice that is brought to Coulomb gauge. It gets the same g as if all were, and g is 1 on the
  /// others. By default all are.
  std::optional<int> slice{};
};

struct GaugeFixingReport {
  int iterations = 0;
  /// These two are means over the time slices that were to be fixed.
  double theta = 0, functional = 0;
};

/// Refuses settings that are out of range, or that do not go together.
void require_valid(const GaugeFixing& settings);

/// Sets `out` to the links of `in` in the gauge that the settings name. The two may be the same field. If
/// `transformation` is given, it receives g, and must have one matrix at every site.
///
/// The search starts from g = 1, so the Gribov copy that it finds depends on the gauge of `in` and on the
/// overrelaxation. It does not depend on the ranks or the threads. If the iterations run out, the error is
/// Status::not_converged, and the outputs hold what has been reached. Collective.
GaugeFixingReport fix_gauge(GaugeField& out, const GaugeField& in, const GaugeFixing& settings,
                            const std::optional<MatrixSpan>& transformation = {});

/// The same for a caller that needs only g.
GaugeFixingReport find_gauge_transformation(MatrixSpan transformation, const GaugeField& in,
                                            const GaugeFixing& settings);

}  // namespace ql
