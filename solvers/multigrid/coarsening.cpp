#include "solvers/multigrid/coarsening.hpp"

#include "solvers/multigrid/galerkin.hpp"

namespace ql {

std::unique_ptr<CoarseSolver> Coarsening::solver(const CoarseSettings& settings) {
  if (settings.method == CoarseMethod::dense) return dense_solver(coarse_);
  const bool normal = settings.method != CoarseMethod::gcr;
  if (settings.grids == 1)
    return normal ? deflated_solver(coarse_, transfer_, settings)
                  : coarsest_solver(coarse_, transfer_, settings);
  if (!next_) {
    const Geometry& geometry = coarse_.aggregates().geometry();
    next_transfer_ = std::make_unique<CoarseTransfer>(
        transfer_, normal ? block_for_dense_solver(geometry, coarse_.rows()) : next_block(geometry));
    next_ = std::make_unique<Coarsening>(*next_transfer_,
                                         normal ? galerkin_by_waves(*next_transfer_, coarse_.map(), {1, true})
                                                : galerkin_of_coarse(*next_transfer_, coarse_));
  }
  if (normal)
    return two_grid_solver(coarse_, transfer_, settings, next_->correction({CoarseMethod::dense, 0, 0}));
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
