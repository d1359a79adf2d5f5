// The pion correlator from a point source.
#pragma once

#include <optional>
#include <vector>

#include "solvers/solver.hpp"

namespace ql {

struct PionMeasurement {
  /// Per time slice, the sum of the squared moduli of the propagator from a unit point source at the origin.
  std::vector<double> correlator;
  SolveReport report;
};

/// Sees each column of the propagator in turn.
using ColumnVisitor = FunctionRef<void(FieldView column, FieldView source)>;

/// Fails if a column misses its tolerance. Collective.
PionMeasurement measure_pion(
    DiracOperator& dirac, const SolverSettings& settings, ColumnVisitor visit = [](FieldView, FieldView) {});

/// The mass m for which C(t) / C(t + 1) is that of cosh(m (t - T / 2)), if there is one.
std::optional<double> effective_mass(const std::vector<double>& correlator, int t);

}  // namespace ql
