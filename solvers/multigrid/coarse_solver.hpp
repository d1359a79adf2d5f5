// Approximate inverses of a coarse operator. Making and using one is collective.
#pragma once

#include <memory>

#include "solvers/multigrid/coarse_operator.hpp"
#include "solvers/multigrid/settings.hpp"

namespace ql {

class Coarsening;

class CoarseSolver {
 public:
  virtual ~CoarseSolver() = default;

  /// Sets x to an approximate solution, and may overwrite b.
  virtual void solve(FieldSpan x, FieldSpan b) = 0;
};

/// The inverse of a Hermitian positive operator, as one dense matrix whose rows are shared among the ranks.
std::unique_ptr<CoarseSolver> dense_solver(const CoarseOperator& coarse);

/// Solves a Hermitian positive operator exactly on its lowest modes, and on the rest by CG or by a fixed
/// polynomial, which is Hermitian. The operator must outlive the solver.
std::unique_ptr<CoarseSolver> deflated_solver(CoarseOperator& coarse, Transfer& transfer,
                                              const CoarseSettings& settings);

/// GCR on the even-odd Schur system, for a nearest-neighbour operator with split chiralities. It solves the
/// operator with `shift` applied. If it is given the next coarsening, which must outlive it, GCR is
/// preconditioned by a further level. That makes a K-cycle.
std::unique_ptr<CoarseSolver> even_odd_solver(const CoarseOperator& coarse, const MassShift& shift,
                                              double tolerance, Coarsening* next = nullptr);

}  // namespace ql
