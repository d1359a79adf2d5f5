// The low modes of the normal matrix of a system that a caller names, with a report like a solve's.
#pragma once

#include "solvers/eigen/lanczos.hpp"
#include "solvers/solver.hpp"

namespace ql {

struct EigenResult {
  Eigenpairs pairs;
  SolveReport report;
};

/// In 64 bits, to the settings' tolerance, and with max_iterations applications for each vector. Collective.
EigenResult eigensolve(DiracOperator& dirac, const SolverSettings& settings, int count);

}  // namespace ql
