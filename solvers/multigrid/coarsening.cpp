#include "solvers/multigrid/coarsening.hpp"

#include "solvers/multigrid/coarse_transfer.hpp"

namespace ql {

void Coarsening::make_solver(const MassShift& shift, const CoarseSettings& settings) {
  solver_.reset();
  if (settings.grids == 1) {
    next_.reset();
  } else {
    if (!next_) {
      next_transfer_ = std::make_unique<CoarseTransfer>(transfer_);
      next_ = std::make_unique<Coarsening>(*next_transfer_, coarse_.map(), wilson_reach);
    }
    CoarseSettings below = settings;
    --below.grids;
    next_->make_solver(shift, below);
  }
  switch (settings.method) {
    case CoarseMethod::dense: solver_ = dense_solver(coarse_); break;
    case CoarseMethod::cg:
    case CoarseMethod::chebyshev: solver_ = deflated_solver(coarse_, transfer_, settings); break;
    case CoarseMethod::gcr: solver_ = even_odd_solver(coarse_, shift, settings.tolerance, next_.get()); break;
  }
}

void Coarsening::correct(FieldSpan x, FieldView r, Result result) {
  const auto b = workspace_.borrow(transfer_.coarse_shape(r.shape().sources));
  const auto e = workspace_.borrow(b.shape());
  transfer_.restrict_to_coarse(b, r);
  solver_->solve(e, b);
  transfer_.prolong(x, e, result);
}

}  // namespace ql
