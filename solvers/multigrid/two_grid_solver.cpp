#include "solvers/eigen/spectrum.hpp"
#include "solvers/eigen/vector_set.hpp"
#include "solvers/krylov/chebyshev.hpp"
#include "solvers/krylov/descent.hpp"
#include "solvers/multigrid/coarse_solver.hpp"
#include "solvers/multigrid/level.hpp"

namespace ql {
namespace {

class TwoGridSolver final : public CoarseSolver {
 public:
  TwoGridSolver(CoarseOperator& coarse, Transfer& transfer, double tolerance, std::unique_ptr<Correction> next)
      : coarse_(coarse),
        next_(std::move(next)),
        tolerance_(tolerance),
        workspace_(coarse.aggregates().lattice()) {
    const Field fine(coarse.aggregates().lattice(), transfer.fine_shape(1));
    const auto noise = workspace_.borrow(transfer.coarse_shape(1));
    start_noise(fine, 0);
    transfer.restrict_to_coarse(noise, fine);
    bound_ = SpectrumEstimate(coarse.map(), noise, workspace_).bound();
  }

  void solve(FieldSpan x, FieldSpan b) override {
    constexpr int smoothing_steps = 3;
    constexpr double edge = 0.05;
    // This is several times the usual count.
    constexpr int most_steps = 32;
    const auto matrix = coarse_.map();
    Level level({.order = Level::Order::smooth_then_correct,
                 .matrix = matrix,
                 .smooth =
                     [&](FieldSpan u, FieldView r, const std::optional<FieldSpan>& given) {
                       const FieldSpan rest = given.value_or(u);
                       copy(rest, r);
                       chebyshev_inverse(matrix, {edge * bound_, bound_}, smoothing_steps, u, rest,
                                         Residual::kept, workspace_);
                     },
                 .correct = [&](FieldSpan u, FieldView r, Result result) { next_->apply(u, r, result); }},
                workspace_);
    zero(x);
    level.start(x, b);
    Descent(matrix, {Descent::Norm::energy, 1}, x, b, workspace_).solve(tolerance_, most_steps, &level);
  }

 private:
  CoarseOperator& coarse_;
  std::unique_ptr<Correction> next_;
  double tolerance_, bound_ = 0;
  Workspace workspace_;
};

}  // namespace

std::unique_ptr<CoarseSolver> two_grid_solver(CoarseOperator& coarse, Transfer& transfer,
                                              const CoarseSettings& settings,
                                              std::unique_ptr<Correction> next) {
  return std::make_unique<TwoGridSolver>(coarse, transfer, settings.tolerance, std::move(next));
}

}  // namespace ql
