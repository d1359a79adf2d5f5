// The finest level of multigrid, whose matrix is made of a Dirac operator.
#pragma once

#include <memory>

#include "solvers/krylov/problem.hpp"
#include "solvers/multigrid/first_coarsening.hpp"

namespace ql {

/// For a normal matrix the level smooths first and then corrects, and for a Schur operator it corrects first.
/// The smoother works in `precision`, and the matrices of a coarse GCR have that precision too. The level is
/// valid until the coarsening is used for anything else. Collective.
std::unique_ptr<Preconditioner> finest_level(const FineMatrix& matrix, FirstCoarsening& first,
                                             const MultigridSettings& settings, Precision precision);

}  // namespace ql
