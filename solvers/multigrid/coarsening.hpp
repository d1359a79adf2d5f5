// Everything that lies below one level of multigrid: a transfer, the coarse operator, its solver, and any
// further coarsening that the solver uses.
#pragma once

#include <memory>

#include "solvers/multigrid/coarse_solver.hpp"

namespace ql {

/// Everything here is collective.
class Coarsening {
 public:
  /// Builds the coarse operator P^dagger A P. The transfer must outlive this object.
  Coarsening(Transfer& transfer, LinearMap matrix, Reach reach)
      : transfer_(transfer), coarse_(transfer, matrix, reach), workspace_(transfer.aggregates().lattice()) {}

  /// Makes the solver of the coarse operator as it is after a shift of A. Coarser grids that it needs are built
  /// on first use, and are kept for later shifts.
  void make_solver(const MassShift& shift, const CoarseSettings& settings);

  /// Sets x to P (P^dagger A P)^-1 P^dagger r, or adds that to it.
  void correct(FieldSpan x, FieldView r, Result result);

 private:
  Transfer& transfer_;
  CoarseOperator coarse_;
  std::unique_ptr<Transfer> next_transfer_;
  std::unique_ptr<Coarsening> next_;
  std::unique_ptr<CoarseSolver> solver_;
  Workspace workspace_;
};

}  // namespace ql
