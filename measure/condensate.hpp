// The chiral condensate: the mean over sites and components of the diagonal of the quarks' propagator.
#pragma once

#include <vector>

#include "solvers/solver.hpp"

namespace ql {

struct CondensateNoise {
  int vectors;
  std::uint64_t seed;
  /// The number of the measurement. Each measurement gets its own noise.
  std::uint64_t measurement;
};

/// Returns one independent estimate for each noise vector, whose entries are random phases. Fails if a solve
/// misses its tolerance. Collective.
std::vector<double> condensate_samples(Solver& solver, DiracOperator& dirac, SolverSettings settings,
                                       const CondensateNoise& noise);

}  // namespace ql
