#include "solvers/multigrid/coarsening.hpp"

#include "solvers/multigrid/galerkin.hpp"

namespace ql {

std::unique_ptr<CoarseSolver> Coarsening::solver(const CoarseSettings& settings) {
  if (settings.method == CoarseMethod::dense) return dense_solver(coarse_);
  if (settings.method != CoarseMethod::gcr) return deflated_solver(coarse_, transfer_, settings);
  if (settings.grids == 1) return even_odd_solver(coarse_, settings);
  if (!next_) {
    next_transfer_ = std::make_unique<CoarseTransfer>(transfer_);
    next_ = std::make_unique<Coarsening>(*next_transfer_, galerkin_of_coarse(*next_transfer_, coarse_));
  }
  CoarseSettings below = settings;
  --below.grids;
  // The limits of nested solvers multiply. These are several times the usual counts, which are 2 and 15.
  below.most_steps = 64;
  CoarseSettings own = settings;
  own.most_steps = 8;
  return even_odd_solver(coarse_, own, next_->correction(below));
}

std::unique_ptr<Correction> Coarsening::correction(const CoarseSettings& settings) {
  return std::make_unique<Correction>(transfer_, solver(settings));
}

}  // namespace ql
