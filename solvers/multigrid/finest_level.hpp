// The finest level of multigrid, whose matrix is made of a Dirac operator.
#pragma once

#include <memory>

#include "solvers/krylov/problem.hpp"
#include "solvers/multigrid/first_coarsening.hpp"

namespace ql {

/// For a normal matrix the level smooths first and then corrects, and for a Schur operator it corrects first.
/// The smoother works in `precision`. The coarsening must be up to date, and must outlive the level.
std::unique_ptr<Preconditioner> finest_level(const FineMatrix& matrix, FirstCoarsening& first,
                                             const SmootherSettings& smoother, Precision precision);

}  // namespace ql
