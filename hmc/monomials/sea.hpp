// What the quark terms of an action share: one operator, whose parameters each sets in turn, and one solver.
#pragma once

#include <memory>
#include <variant>

#include "operators/mobius/mobius_operator.hpp"
#include "operators/wilson/wilson_operator.hpp"
#include "solvers/solver.hpp"

namespace ql {

using QuarkParameters = std::variant<WilsonParameters, MobiusParameters>;

struct SeaSolves {
  /// For refreshing and for the action, and of the rational functions.
  double tolerance = 1e-10;
  double force_tolerance = 1e-8;
  int max_iterations = 10000;
};

/// All is collective. Every solve starts from zero, so that a trajectory can be reversed, and fails if it
/// misses its tolerance.
class Sea {
 public:
  /// All parameters that follow are of the same action as `like`.
  Sea(const std::shared_ptr<const GaugeField>& links, const QuarkParameters& like, const SeaSolves& solves);

  /// The operator, until the next call.
  DiracOperator& at(const QuarkParameters& parameters);
  /// Its Schur operator on odd sites. If that is balanced, its determinant differs by a constant.
  LinearOperator schur(const QuarkParameters& parameters);

  enum class For { action, force };
  /// x = A^-1 b
  void solve(const LinearOperator& matrix, FieldSpan x, FieldView b, For purpose);
  /// x = (A^dagger A)^-1 b, and y = A x.
  void solve_square(const LinearOperator& matrix, FieldSpan x, FieldSpan y, FieldView b, For purpose);
  /// (A^dagger A + shift)^-1 b for each shift.
  std::vector<Workspace::Loan> solve_shifts(const LinearOperator& matrix, const std::vector<double>& shifts,
                                            FieldView b, For purpose);

  const SeaSolves& solves() const { return solves_; }
  Solver& solver() { return solver_; }
  Workspace::Loan borrow(const FieldShape& shape) { return solver_.workspace().borrow(shape); }

  struct Spent {
    std::int64_t iterations = 0;
    double seconds = 0;
  };
  /// In solves, since the last call.
  Spent take_spent() { return std::exchange(spent_, {}); }

 private:
  SolverSettings settings_for(const LinearOperator& matrix, System system, For purpose) const;
  void account(const SolveReport& report);

  std::unique_ptr<DiracOperator> dirac_;
  SeaSolves solves_;
  Solver solver_;
  Spent spent_;
};

}  // namespace ql
