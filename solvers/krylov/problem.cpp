#include "solvers/krylov/problem.hpp"

#include "solvers/krylov/linear_map.hpp"

namespace ql {

Reals compute_residual(const Problem& problem, FieldSpan r, Workspace& workspace) {
  FusedBlas subtract;
  subtract.set(r, {{1.0, problem.b}, {-1.0, r}, {-problem.shift.value_or(0), problem.x}}).dot(r, r);
  const FineMatrix matrix{problem.matrix, problem.shift.has_value(), workspace};
  return std::sqrt(matrix(r, problem.x, {.then = subtract}).real(0));
}

}  // namespace ql
