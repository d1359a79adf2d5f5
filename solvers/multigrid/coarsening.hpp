// The grids that lie below one level of multigrid: a transfer, the coarse operator, and any further coarsening.
#pragma once

#include <memory>

#include "solvers/multigrid/coarse_solver.hpp"
#include "solvers/multigrid/coarse_transfer.hpp"

namespace ql {

/// Everything here is collective.
class Coarsening {
 public:
  /// `coarse` is P^dagger A P. The transfer must outlive this object.
  Coarsening(Transfer& transfer, CoarseOperator coarse) : transfer_(transfer), coarse_(std::move(coarse)) {}

  /// Makes a correction, which this object must outlive. Coarser grids that it needs are built on first use,
  /// and serve later corrections too.
  std::unique_ptr<Correction> correction(const CoarseSettings& settings);

 private:
  std::unique_ptr<CoarseSolver> solver(const CoarseSettings& settings);

  Transfer& transfer_;
  CoarseOperator coarse_;
  std::unique_ptr<CoarseTransfer> next_transfer_;
  std::unique_ptr<Coarsening> next_;
};

}  // namespace ql
