#include "solvers/fallbacks.hpp"

namespace ql {

Precision first_multigrid_precision(DiracOperator& dirac, const SolverSettings& settings) {
  if (settings.precision) return *settings.precision;
  // Block CG loses more iterations to the noise of a 16-bit smoother than the narrower fields save.
  if (dirac.multigrid_parts() == nullptr || settings.multigrid.need_normal_matrix()) return Precision::f32;
  // The choice must not depend on the number of sources, which a set-up does not know.
  return dirac.fastest_precision(dirac.shape(Precision::f32, Sites::odd, 1));
}

std::vector<Fallback> fallback_sequence(const Problem& problem, const SolverSettings& settings) {
  DiracOperator& dirac = problem.matrix.dirac;
  const bool normal = problem.shift || (settings.low_modes != LowModes::none && !settings.bicgstab_first);
  const Method method = settings.method.value_or(normal ? Method::cg : dirac.default_method());
  if (method == Method::multigrid || method == Method::sap) {
    const Precision first = first_multigrid_precision(dirac, settings);
    std::vector<Fallback> sequence{{method, first}};
    if (!settings.precision && first != Precision::f32) sequence.push_back({method, Precision::f32});
    return sequence;
  }
  const bool falls_back = !settings.method && method != Method::cg;
  if (settings.precision) {
    std::vector<Fallback> sequence{{method, *settings.precision}};
    if (falls_back) sequence.push_back({Method::cg, *settings.precision});
    return sequence;
  }
  std::vector<Fallback> sequence;
  if (method != Method::block_cg && dirac.fastest_precision(problem.x.shape()) == Precision::i16)
    sequence.push_back({method, Precision::i16});
  // If BiCGStab stalls in 32 bits too, the cause is more often the spectrum than rounding, so CG comes next.
  if (falls_back) sequence.push_back({method, Precision::f32});
  for (const Precision precision : {Precision::f32, Precision::f64})
    sequence.push_back({falls_back ? Method::cg : method, precision});
  // CG squares the condition number, so rounding can stop it where BiCGStab still converges.
  if (falls_back) sequence.push_back({method, Precision::f64});
  return sequence;
}

std::vector<Fallback> ssor_sequence(const Problem& problem, const SolverSettings& settings) {
  SsorParts* const parts = problem.matrix.dirac.ssor_parts();
  if (parts == nullptr || settings.ssor == false || problem.shift ||
      problem.matrix.schur_form().value_or(SchurForm::asymmetric) != SchurForm::asymmetric)
    return {};
  std::vector<Fallback> sequence;
  for (const Fallback& entry : fallback_sequence(problem, settings)) {
    if (entry.method != Method::bicgstab || entry.precision == Precision::f64) break;
    sequence.push_back({entry.method, entry.precision, true});
  }
  const auto least = settings.ssor ? SsorParts::Prospect::slower : SsorParts::Prospect::faster;
  if (sequence.empty() || parts->ssor_prospect() < least) return {};
  return sequence;
}

}  // namespace ql
