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
/// residuals are iterated ones, and fall no further than the precision can follow: the caller must check the
/// true ones. x and b have 64 bits. Collective.
void multishift_cg(const LinearOperator& matrix, std::span<ShiftedSystem> systems, FieldView b,
                   Precision precision, int max_iterations, Workspace& workspace);

}  // namespace ql
