// The two-point functions of one configuration, from which a spectrum is taken.
#pragma once

#include "measure/pion.hpp"
#include "measure/quark_smearing.hpp"

namespace ql {

/// Each list counts t from the source, and is empty if the action does not have it. measure/hadrons.hpp defines
/// the contractions.
struct Correlators {
  /// For staggered quarks this is the Goldstone pion, and is the only list.
  std::vector<double> pion{};
  /// The mean over the three polarisations.
  std::vector<double> rho{};
  std::vector<double> a4_p{};
  /// The real parts. A slice that is reached across the boundary in time has that boundary's phase for each of
  /// the three quarks.
  std::vector<double> nucleon{}, delta{};
  /// For a domain wall, this is the pion of the quarks half way between the walls. Its sink is never smeared.
  std::vector<double> midpoint{};
};

/// Solves for the propagator of the physical quarks, smears its sink unless `sink` is null, and contracts it.
/// The operator must be of one flavour, and have this boundary. Collective.
Correlators measure_correlators(Solver& solver, DiracOperator& dirac, const SolverSettings& settings,
                                const BoundaryPhases& boundary, QuarkSource& source, QuarkSmearer* sink);

}  // namespace ql
