// Conjugate gradient for several shifts at the price of the smallest.
#pragma once

#include <optional>
#include <span>

#include "solvers/krylov/problem.hpp"

namespace ql {

struct ShiftedSystem {
  double shift;
  /// The residual norm to reach.
  double target;
  FieldSpan x;
  /// Whether the shift stays in the iteration after it has reached its target, for as long as another needs to.
  bool runs_on = false;
  /// On return, the number of iterations in which this shift took part.
  int iterations = 0;
  /// On return, whether the iteration was stopped so that another method could finish this shift.
  bool is_left = false;
};

/// What remains to be done for a shift that has not converged.
struct ShiftOutlook {
  /// The forecast of the further effort, in the unit of SolveState::effort.
  double effort;
  /// The orders of magnitude by which its residual must still fall.
  double decades;
};
/// Says whether the iteration should stop now. The slowest shift comes first.
using ShiftRule = FunctionRef<bool(std::span<const ShiftOutlook>)>;

/// Solves (A^dagger A + shift) x = b for one source, from x = 0, and drops each shift as it converges. It tests
/// only the iterated residuals, and stops where the precision makes them meaningless, so the caller must check
/// the true ones. x and b have 64 bits. Collective.
///
/// A shifted residual cannot be replaced by the true one, so there are no reliable updates. Hence there are no
/// 16-bit iterations, and 32 bits gain only five or six digits. Unless a precision is given, 32 bits are used
/// for the last digits, or from the start if it is cheaper for the caller to finish each shift separately.
///
/// If a rule is given, it is asked at intervals.
void multishift_cg(const LinearOperator& matrix, std::span<ShiftedSystem> systems, FieldView b,
                   std::optional<Precision> precision, int max_iterations, Workspace& workspace,
                   const std::optional<ShiftRule>& stops = {});

}  // namespace ql
