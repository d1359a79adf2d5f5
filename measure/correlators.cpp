#include "measure/correlators.hpp"

#include "measure/hadrons.hpp"

namespace ql {

Correlators measure_correlators(Solver& solver, DiracOperator& dirac, const SolverSettings& settings,
                                const BoundaryPhases& boundary, QuarkSource& source, QuarkSmearer* sink) {
  const FieldShape quark = dirac.shape(Precision::f64, Sites::all, 1).flat();
  if (quark.components != abi::spinor_size) return {measure_pion(solver, dirac, settings, source).correlator};

  const Field propagator(dirac.lattice(), quark.with_sources(quark.components));
  int solved = 0;
  const auto keep = [&](FieldView column, FieldView) { copy_sources(propagator, solved++, column, 0, 1); };
  Correlators result{.midpoint = measure_pion(solver, dirac, settings, source, keep).midpoint};
  if (sink != nullptr) sink->apply(propagator);
  const Hadrons found = hadrons(propagator);

  const int extent = static_cast<int>(found.a4_p.size());
  const Complex three_quarks = boundary[time_axis] * boundary[time_axis] * boundary[time_axis];
  for (int reached = source.time(); reached < source.time() + extent; ++reached) {
    const int t = reached % extent;
    const bool has_crossed = reached >= extent && dirac.lattice().time_boundary().is_periodic();
    const Complex phase = has_crossed ? three_quarks : 1;
    result.pion.push_back(found.mesons[15][t]);
    result.rho.push_back((found.mesons[1][t] + found.mesons[2][t] + found.mesons[4][t]) / 3);
    result.a4_p.push_back(found.a4_p[t]);
    result.nucleon.push_back((phase * found.nucleon[t]).real());
    result.delta.push_back((phase * found.delta[t]).real());
  }
  return result;
}

}  // namespace ql
