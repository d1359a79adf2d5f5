#include "solvers/krylov/problem.hpp"

namespace ql {

Reals compute_residual(const Problem& problem, FieldSpan r, Workspace& workspace) {
  FusedBlas subtract;
  subtract.set(r, {{1.0, problem.b}, {-1.0, r}, {-problem.shift.value_or(0), problem.x}}).dot(r, r);
  if (!problem.shift) return std::sqrt(problem.matrix.apply(r, problem.x, {.then = subtract}).real(0));
  const auto half_way = workspace.borrow(r.shape());
  problem.matrix.apply(half_way, problem.x);
  return std::sqrt(problem.matrix.adjoint().apply(r, half_way, {.then = subtract}).real(0));
}

}  // namespace ql
