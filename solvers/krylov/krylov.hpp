// The Krylov methods. Each solves for all sources of its fields at once, and makes two reductions per
// iteration.
//
// Each starts from the problem's x, leaves there the best solution it has seen, and returns when every source
// has met its target, used up its iterations or stopped making progress. Collective.
#pragma once

#include "solvers/krylov/problem.hpp"

namespace ql {

/// Conjugate gradient on A^dagger A, for the normal system or, by least squares, for A x = b.
void conjugate_gradient(const Problem& problem, const Attempt& attempt, SolveState& state,
                        Workspace& workspace);

/// BiCGStab for A x = b. It restarts on a breakdown.
void bicgstab(const Problem& problem, const Attempt& attempt, SolveState& state, Workspace& workspace);

/// Conjugate gradient in which the sources share their search directions. In 64 or 32 bits, and for at most
/// abi::max_mixed sources. It takes a preconditioner.
void block_cg(const Problem& problem, const Attempt& attempt, SolveState& state, Workspace& workspace);

/// These two need a preconditioner, which may differ from one iteration to the next. The first has the matrix
/// of CG.
void flexible_cg(const Problem& problem, const Attempt& attempt, SolveState& state, Workspace& workspace);
void gcr(const Problem& problem, const Attempt& attempt, SolveState& state, Workspace& workspace);

}  // namespace ql
