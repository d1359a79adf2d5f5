// The solves that a monomial makes, with its own tolerances.
#pragma once

#include "hmc/monomials/sea.hpp"

namespace ql {

struct MonomialSolves {
  /// The tolerance of solves for the heat-bath and for the action. It is also that of rational approximations.
  double tolerance = 1e-10;
  double force_tolerance = 1e-8;
  int max_iterations = 10000;
};

/// The Schur operator on odd sites that pseudofermions use. Where it is right-preconditioned, its determinant
/// differs from that of the plain one by a constant.
LinearOperator pseudofermion_matrix(DiracOperator& dirac);

/// Every solve is collective, fails if it misses its tolerance, and starts from zero so that a trajectory can
/// be reversed.
class MonomialSolver {
 public:
  MonomialSolver(Sea& sea, const MonomialSolves& solves) : sea_(sea), solves_(solves) {}

  enum class For { action, force };
  /// x = A^-1 b. `waiting` counts the solves for these quarks that will follow on the same links.
  void solve(const LinearOperator& matrix, FieldSpan x, FieldView b, For purpose, int waiting = 0);
  /// x = (A^dagger A)^-1 b, and y = A x.
  void solve_square(const LinearOperator& matrix, FieldSpan x, FieldSpan y, FieldView b, For purpose);
  /// (A^dagger A + shift)^-1 b for each shift. For staggered quarks A^dagger A is M^dagger M on one parity.
  std::vector<Workspace::Loan> solve_shifts(const LinearOperator& matrix, const std::vector<double>& shifts,
                                            FieldView b, For purpose);

  double tolerance() const { return solves_.tolerance; }

 private:
  SolverSettings settings_for(const LinearOperator& matrix, System system, For purpose) const;

  Sea& sea_;
  MonomialSolves solves_;
};

}  // namespace ql
