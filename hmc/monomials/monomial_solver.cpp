#include "hmc/monomials/monomial_solver.hpp"

namespace ql {

LinearOperator pseudofermion_matrix(DiracOperator& dirac) {
  return {dirac, SchurOperator{Sites::odd, dirac.even_odd().has_right_preconditioner()
                                               ? SchurForm::right_preconditioned
                                               : SchurForm::asymmetric}};
}

SolverSettings MonomialSolver::settings_for(const LinearOperator& matrix, System system, For purpose) const {
  SolverSettings settings;
  settings.system = system;
  settings.schur.form = matrix.schur_form().value_or(SchurForm::asymmetric);
  settings.dagger = matrix.dagger;
  settings.tolerance = purpose == For::action ? solves_.tolerance : solves_.force_tolerance;
  settings.max_iterations = solves_.max_iterations;
  settings.gauge_fields = sea_.gauge_fields();
  return settings;
}

void MonomialSolver::solve(const LinearOperator& matrix, FieldSpan x, FieldView b, For purpose, int waiting) {
  SolverSettings settings =
      settings_for(matrix, matrix.sites() == Sites::all ? System::full : System::schur, purpose);
  settings.sources_waiting = waiting;
  sea_.account(sea_.solver().solve(matrix.dirac, settings, x, b));
}

void MonomialSolver::solve_square(const LinearOperator& matrix, FieldSpan x, FieldSpan y, FieldView b,
                                  For purpose) {
  if (matrix.dirac.default_method() == Method::bicgstab) {
    solve(matrix.adjoint(), y, b, purpose, 1);
    solve(matrix, x, y, purpose);
    return;
  }
  sea_.account(sea_.solver().solve(matrix.dirac, settings_for(matrix, System::schur_normal, purpose), x, b));
  matrix.apply(y, x);
}

std::vector<Workspace::Loan> MonomialSolver::solve_shifts(const LinearOperator& matrix,
                                                          const std::vector<double>& shifts, FieldView b,
                                                          For purpose) {
  const SolverSettings settings = settings_for(
      matrix, matrix.dirac.skew_parts() != nullptr ? System::parity_normal : System::schur_normal, purpose);
  std::vector<Workspace::Loan> solutions;
  std::vector<Solver::Shift> systems;
  systems.reserve(shifts.size());
  for (const double shift : shifts)
    systems.push_back({shift, settings.tolerance, solutions.emplace_back(sea_.borrow(b.shape()))});
  sea_.account(sea_.solver().solve_shifts(matrix.dirac, settings, systems, b));
  return solutions;
}

}  // namespace ql
