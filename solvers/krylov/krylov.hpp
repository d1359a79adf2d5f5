// The Krylov methods. Each solves for all sources of its fields at once. An iteration makes two reductions, or
// four in preconditioned block CG.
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

/// Conjugate gradient in which the sources share their search directions. It works in 64 or 32 bits, on at most
/// abi::max_mixed sources, and accepts a preconditioner.
void block_cg(const Problem& problem, const Attempt& attempt, SolveState& state, Workspace& workspace);

/// These two need a preconditioner, which may differ from one iteration to the next. Flexible CG iterates with
/// A^dagger A, as CG does, and GCR with A.
void flexible_cg(const Problem& problem, const Attempt& attempt, SolveState& state, Workspace& workspace);
void gcr(const Problem& problem, const Attempt& attempt, SolveState& state, Workspace& workspace);

}  // namespace ql
