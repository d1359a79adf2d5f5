// Conjugate gradient for several shifts at the price of the smallest.
#pragma once

#include <span>

#include "solvers/krylov/problem.hpp"

namespace ql {

struct ShiftedSystem {
  double shift;
  /// The residual norm to reach.
  double target;
  FieldSpan x;
  /// Result: how many iterations it took part in.
  int iterations = 0;
};

/// Solves (A^dagger A + shift) x = b for one source, from x = 0, dropping each shift as it converges. The
/// residuals are iterated ones, and fall no further than the precision can follow: the caller must check the
/// true ones. x and b have 64 bits. Collective.
///
/// A shifted residual cannot be replaced by the true one, as a single residual is in reliable updates. So there
/// are no 16-bit iterations, and 32 bits gain only five or six digits. Unless a precision is given, they are
/// used for the last digits, or from the start if finishing each shift alone would cost less.
void multishift_cg(const LinearOperator& matrix, std::span<ShiftedSystem> systems, FieldView b,
                   std::optional<Precision> precision, int max_iterations, Workspace& workspace);

}  // namespace ql
