// The sequence of methods and precisions that a solve falls back on.
#pragma once

#include <vector>

#include "solvers/krylov/problem.hpp"
#include "solvers/system.hpp"

namespace ql {

struct Fallback {
  Method method;
  /// With multigrid or SAP, this is the precision of the smoother.
  Precision precision;
  bool ssor = false;
};

/// The precision in which multigrid's smoother begins. Collective.
Precision first_multigrid_precision(DiracOperator& dirac, const SolverSettings& settings);

/// A solve begins with the first entry, and takes the next whenever it has stalled. A method or a precision
/// that the settings give is kept throughout. Collective.
std::vector<Fallback> fallback_sequence(const Problem& problem, const SolverSettings& settings);

/// The entries with SSOR that may take over from the first of those, for M or its asymmetric Schur operator.
/// There may be none. Collective.
std::vector<Fallback> ssor_sequence(const Problem& problem, const SolverSettings& settings);

}  // namespace ql
