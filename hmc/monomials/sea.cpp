#include "hmc/monomials/sea.hpp"

namespace ql {

Sea::Sea(const std::shared_ptr<const GaugeField>& links, const QuarkParameters& like, const SeaSolves& solves)
    : solves_(solves), solver_(links->lattice()) {
  if (const auto* const mobius = std::get_if<MobiusParameters>(&like)) {
    dirac_ = std::make_unique<MobiusOperator>(links, *mobius);
  } else {
    dirac_ = std::make_unique<WilsonOperator>(links, std::get<WilsonParameters>(like));
  }
}

DiracOperator& Sea::at(const QuarkParameters& parameters) {
  if (const auto* const mobius = std::get_if<MobiusParameters>(&parameters)) {
    dynamic_cast<MobiusOperator&>(*dirac_).set_parameters(*mobius);
  } else {
    dynamic_cast<WilsonOperator&>(*dirac_).set_parameters(std::get<WilsonParameters>(parameters));
  }
  return *dirac_;
}

LinearOperator Sea::schur(const QuarkParameters& parameters) {
  DiracOperator& dirac = at(parameters);
  return {dirac, Sites::odd, dirac.even_odd().balances() ? SchurForm::balanced : SchurForm::asymmetric,
          Dagger::no};
}

SolverSettings Sea::settings_for(const LinearOperator& matrix, System system, For purpose) const {
  SolverSettings settings;
  settings.system = system;
  settings.schur.form = matrix.form;
  settings.dagger = matrix.dagger;
  settings.tolerance = purpose == For::action ? solves_.tolerance : solves_.force_tolerance;
  settings.max_iterations = solves_.max_iterations;
  return settings;
}

void Sea::account(const SolveReport& report) {
  report.require_converged();
  spent_.iterations += report.iterations;
  spent_.seconds += report.seconds;
}

void Sea::solve(const LinearOperator& matrix, FieldSpan x, FieldView b, For purpose) {
  const System system = matrix.sites == Sites::all ? System::full : System::schur;
  account(solver_.solve(matrix.dirac, settings_for(matrix, system, purpose), x, b));
}

void Sea::solve_square(const LinearOperator& matrix, FieldSpan x, FieldSpan y, FieldView b, For purpose) {
  if (matrix.dirac.default_method() == Method::bicgstab) {
    solve(matrix.adjoint(), y, b, purpose);
    solve(matrix, x, y, purpose);
    return;
  }
  account(solver_.solve(matrix.dirac, settings_for(matrix, System::schur_normal, purpose), x, b));
  matrix.apply(y, x);
}

std::vector<Workspace::Loan> Sea::solve_shifts(const LinearOperator& matrix, const std::vector<double>& shifts,
                                               FieldView b, For purpose) {
  const SolverSettings settings = settings_for(matrix, System::schur_normal, purpose);
  std::vector<Workspace::Loan> solutions;
  std::vector<Solver::Shift> systems;
  systems.reserve(shifts.size());
  for (const double shift : shifts)
    systems.push_back({shift, settings.tolerance, solutions.emplace_back(borrow(b.shape()))});
  account(solver_.solve_shifts(matrix.dirac, settings, systems, b));
  return solutions;
}

}  // namespace ql
