// A propagator, and its pion correlator.
#pragma once

#include <optional>
#include <vector>

#include "measure/quark_source.hpp"
#include "solvers/solver.hpp"

namespace ql {

struct PionMeasurement {
  /// The sum of the propagator's squared moduli on each time slice, indexed by the distance in t from the
  /// source.
  std::vector<double> correlator{};
  /// For a domain wall, the same sums for the quarks at the midpoint. midpoint / correlator gives the residual
  /// mass.
  std::vector<double> midpoint{};
  SolveReport report;
};

/// A function that is called with each column of the propagator, and its source, in turn.
using ColumnVisitor = FunctionRef<void(FieldView column, FieldView source)>;

/// Measures the correlator of the physical quarks, whichever system the settings name. Fails if a column misses
/// its tolerance. Collective.
PionMeasurement measure_pion(
    Solver& solver, DiracOperator& dirac, SolverSettings settings, QuarkSource& source,
    ColumnVisitor visit = [](FieldView, FieldView) {});

/// The mass m for which C(t) / C(t + 1) is that of cosh(m (t - T / 2)), if there is one.
std::optional<double> effective_mass(const std::vector<double>& correlator, int t);
/// The effective mass between boundaries in time, where a correlator is one exponential on each side of its
/// source.
std::optional<double> decay_rate(const std::vector<double>& correlator, int t, int source_time);

}  // namespace ql
