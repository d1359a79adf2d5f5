// Conjugate gradient for several shifts at the price of the smallest.
#pragma once

#include <span>

#include "solvers/problem.hpp"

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
/// residuals are iterated ones: the caller must check the true ones. Collective.
void multishift_cg(const LinearOperator& matrix, std::span<ShiftedSystem> systems, FieldView b,
                   int max_iterations, Workspace& workspace);

}  // namespace ql
