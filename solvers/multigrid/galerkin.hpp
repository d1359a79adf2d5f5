// Three ways to compute a Galerkin operator P^dagger A P. All are collective.
#pragma once

#include "solvers/multigrid/coarse_operator.hpp"
#include "solvers/multigrid/coarse_transfer.hpp"
#include "solvers/multigrid/prolongator.hpp"

namespace ql {

/// For any matrix. It costs one application of the matrix and one restriction for each offset and row.
CoarseOperator galerkin_by_waves(Transfer& transfer, LinearMap matrix, Reach reach);

/// For M itself, by sums over the links of each aggregate. The prolongator must split the chiralities.
CoarseOperator galerkin_of_dirac(Prolongator& prolongator, MultigridParts& dirac);

/// For a coarse operator that reaches only the nearest neighbours.
CoarseOperator galerkin_of_coarse(CoarseTransfer& transfer, CoarseOperator& finer);

}  // namespace ql
