// Approximate inverses of a coarse operator. Making and using one is collective.
#pragma once

#include <memory>

#include "solvers/multigrid/coarse_operator.hpp"
#include "solvers/multigrid/settings.hpp"

namespace ql {

class CoarseSolver {
 public:
  virtual ~CoarseSolver() = default;

  /// Sets x to an approximate solution, and may overwrite b.
  virtual void solve(FieldSpan x, FieldSpan b) = 0;
};

/// The correction that a finer grid gets from a coarse one. The transfer must outlive it.
class Correction {
 public:
  Correction(Transfer& transfer, std::unique_ptr<CoarseSolver> solver)
      : transfer_(transfer), solver_(std::move(solver)), workspace_(transfer.aggregates().lattice()) {}

  /// Sets x to P (P^dagger A P)^-1 P^dagger r, or adds that to it. x may be r.
  void apply(FieldSpan x, FieldView r, Result result) {
    const auto b = workspace_.borrow(transfer_.coarse_shape(r.shape().sources));
    const auto e = workspace_.borrow(b.shape());
    transfer_.restrict_to_coarse(b, r);
    solver_->solve(e, b);
    transfer_.prolong(x, e, result);
  }

 private:
  Transfer& transfer_;
  std::unique_ptr<CoarseSolver> solver_;
  Workspace workspace_;
};

/// The inverse of a Hermitian positive operator, as one dense matrix whose rows are shared among the ranks.
std::unique_ptr<CoarseSolver> dense_solver(const CoarseOperator& coarse);

/// Solves a Hermitian positive operator exactly on its lowest modes, and on the rest by CG or by a fixed
/// polynomial, which is Hermitian. The operator must outlive the solver.
std::unique_ptr<CoarseSolver> deflated_solver(CoarseOperator& coarse, Transfer& transfer,
                                              const CoarseSettings& settings);

/// Flexible CG for a Hermitian positive operator, preconditioned by a further level with this correction. The
/// operator must outlive the solver.
std::unique_ptr<CoarseSolver> two_grid_solver(CoarseOperator& coarse, Transfer& transfer,
                                              const CoarseSettings& settings, std::unique_ptr<Correction> next);

/// GCR on the even-odd Schur system, for a nearest-neighbour operator with split chiralities. It solves the
/// operator with the settings' shift applied. If it is given a correction from the next grid, GCR is
/// preconditioned by a further level. That makes a K-cycle.
std::unique_ptr<CoarseSolver> even_odd_solver(const CoarseOperator& coarse, const CoarseSettings& settings,
                                              std::unique_ptr<Correction> next = nullptr);

/// That GCR on the coarsest grid, where it deflates the near-null vectors of the transfer above.
std::unique_ptr<CoarseSolver> coarsest_solver(const CoarseOperator& coarse, const Transfer& transfer,
                                              const CoarseSettings& settings);

}  // namespace ql
