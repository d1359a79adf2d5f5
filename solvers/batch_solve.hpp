// Solves for any number of sources, as many at a time as is fastest.
#pragma once

#include "lattice/field/batches.hpp"
#include "solvers/solver.hpp"

namespace ql {

/// Where sources come from and solutions go. A batch uses the first sources of these 64-bit fields.
struct Columns {
  int count;
  /// Sets b, and x if there is a guess.
  FunctionRef<void(Batch batch, FieldSpan x, FieldSpan b)> load;
  /// The report is of all batches so far.
  FunctionRef<void(Batch batch, FieldView x, FieldView b, const SolveReport& report)> store;
  /// With System::physical on a domain wall, it also sees the quarks of the midpoint, before `store` is called.
  std::optional<FunctionRef<void(Batch batch, FieldView quarks)>> store_midpoint{};
};

/// The shape of the x and b that a caller holds.
FieldShape column_shape(DiracOperator& dirac, const SolverSettings& settings, int count);

/// The most sources to solve for at once. The same on all ranks. Collective.
int batch_limit(DiracOperator& dirac, const SolverSettings& settings);

/// Collective.
SolveReport solve_in_batches(Solver& solver, DiracOperator& dirac, const SolverSettings& settings,
                             const Columns& columns);

/// The same for two distinct 64-bit fields.
SolveReport solve_in_batches(Solver& solver, DiracOperator& dirac, const SolverSettings& settings, FieldSpan x,
                             FieldView b);

}  // namespace ql
