// The low modes of the normal matrix of the caller's system, with a report like that of a solve.
#pragma once

#include "solvers/eigen/slice_modes.hpp"
#include "solvers/solver.hpp"

namespace ql {

struct EigenResult {
  Eigenpairs pairs;
  SolveReport report;
};

/// Finds the `count` lowest eigenpairs in 64 bits, to the settings' tolerance. It may apply the normal matrix
/// max_iterations times for each vector. Collective.
EigenResult eigensolve(DiracOperator& dirac, const SolverSettings& settings, int count);

struct SliceEigenResult {
  SliceModes modes;
  SolveReport report;
};

/// The same for M itself on each time slice, if the operator `is_positive_by_slice`. Collective.
SliceEigenResult eigensolve_by_slice(DiracOperator& dirac, const SolverSettings& settings, int count);

}  // namespace ql
