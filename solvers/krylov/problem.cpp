#include "solvers/krylov/problem.hpp"

#include <algorithm>

#include "solvers/krylov/linear_map.hpp"

namespace ql {

Reals compute_residual(const Problem& problem, FieldSpan r, Workspace& workspace) {
  FusedBlas subtract;
  subtract.set(r, {{1.0, problem.b}, {-1.0, r}, {-problem.shift.value_or(0), problem.x}}).dot(r, r);
  const FineMatrix matrix{problem.matrix, problem.shift.has_value(), workspace};
  return std::sqrt(matrix(r, problem.x, {.then = subtract}).real(0));
}

double decades_to_go(const Reals& residuals, const Reals& targets) {
  // No solve gains more than this.
  constexpr double most = 16;
  double decades = 0;
  for (std::size_t i = 0; i < targets.size(); ++i)
    if (residuals[i] > targets[i])
      decades = std::max(decades, targets[i] > 0 ? std::log10(residuals[i]) - std::log10(targets[i]) : most);
  return std::min(decades, most);
}

}  // namespace ql
