// The two-level preconditioners.
#pragma once

#include <memory>

#include "solvers/krylov/problem.hpp"
#include "solvers/multigrid/coarse_level.hpp"

namespace ql {

/// For a normal matrix ADEF2, which smooths and then corrects. For a Schur operator the reverse, since GCR
/// would be misled by the rough residual that a correction leaves. The smoother has this precision; the level
/// must outlive the cycle.
std::unique_ptr<Preconditioner> two_level_cycle(const FineMatrix& matrix, CoarseLevel& level,
                                                const SmootherSettings& smoother, Precision precision);

}  // namespace ql
