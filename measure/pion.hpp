// A propagator, and its pion correlator.
#pragma once

#include <optional>
#include <vector>

#include "measure/quark_source.hpp"
#include "solvers/solver.hpp"

namespace ql {

struct PionMeasurement {
  /// By the distance in t from the source, the sum of the squared moduli of the propagator.
  std::vector<double> correlator{};
  /// Of a domain wall, the same for the quarks of the midpoint. Their ratio is the residual mass.
  std::vector<double> midpoint{};
  SolveReport report;
};

/// Sees each column of the propagator in turn.
using ColumnVisitor = FunctionRef<void(FieldView column, FieldView source)>;

/// Of the physical quarks, whatever the system of the settings. Fails if a column misses its tolerance.
/// Collective.
PionMeasurement measure_pion(
    Solver& solver, DiracOperator& dirac, SolverSettings settings, QuarkSource& source,
    ColumnVisitor visit = [](FieldView, FieldView) {});

/// The mass m for which C(t) / C(t + 1) is that of cosh(m (t - T / 2)), if there is one.
std::optional<double> effective_mass(const std::vector<double>& correlator, int t);

}  // namespace ql
