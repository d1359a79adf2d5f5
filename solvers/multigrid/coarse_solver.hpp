// Approximate inverses of a coarse operator. Making and using one is collective.
#pragma once

#include <memory>

#include "solvers/multigrid/coarse_operator.hpp"
#include "solvers/multigrid/settings.hpp"

namespace ql {

class CoarseSolver {
 public:
  virtual ~CoarseSolver() = default;

  /// Overwrites b.
  virtual void solve(FieldSpan x, FieldSpan b) = 0;
};

/// For a Hermitian positive operator: its inverse, as one dense matrix with its rows shared among the ranks.
std::unique_ptr<CoarseSolver> dense_solver(const CoarseOperator& coarse);

/// For the same: its lowest modes exactly, and the rest by CG or by a fixed polynomial, which is Hermitian. The
/// operator must outlive it.
std::unique_ptr<CoarseSolver> deflated_solver(CoarseOperator& coarse, Prolongator& prolongator,
                                              const CoarseSettings& settings);

/// GCR on the even-odd Schur system, for a nearest-neighbour operator with split chiralities. It solves the
/// coarse operator of M after a shift of M.
std::unique_ptr<CoarseSolver> even_odd_solver(const CoarseOperator& coarse, const MassShift& shift,
                                              double tolerance);

}  // namespace ql
