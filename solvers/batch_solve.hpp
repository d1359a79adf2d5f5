// Solves for any number of sources, as many at a time as is fastest.
#pragma once

#include "lattice/field/batches.hpp"
#include "solvers/solver.hpp"

namespace ql {

/// Where sources come from and solutions go. A batch uses the first sources of these 64-bit fields.
struct Columns {
  int count;
  /// Sets b for a batch, and also x if there is an initial guess.
  FunctionRef<void(Batch batch, FieldSpan x, FieldSpan b)> load;
  /// Receives the solutions of a batch. The report covers all batches so far.
  FunctionRef<void(Batch batch, FieldView x, FieldView b, const SolveReport& report)> store;
  /// With System::physical on a domain wall, this receives the quarks at the midpoint, before `store` is
  /// called.
  std::optional<FunctionRef<void(Batch batch, FieldView quarks)>> store_midpoint{};
};

/// The shape of the x and b that a caller holds.
FieldShape column_shape(DiracOperator& dirac, const SolverSettings& settings, int count);

/// The largest number of sources to solve for at once. It is the same on all ranks. Collective.
int batch_limit(DiracOperator& dirac, const SolverSettings& settings);

/// Loads, solves and stores the columns, one batch after another. Collective.
SolveReport solve_in_batches(Solver& solver, DiracOperator& dirac, const SolverSettings& settings,
                             const Columns& columns);

/// Solves in batches for all the sources of b. x and b must be distinct 64-bit fields. Collective.
SolveReport solve_in_batches(Solver& solver, DiracOperator& dirac, const SolverSettings& settings, FieldSpan x,
                             FieldView b);

}  // namespace ql
