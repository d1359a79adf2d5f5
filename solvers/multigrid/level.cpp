#include "solvers/multigrid/level.hpp"

#include "solvers/krylov/descent.hpp"

namespace ql {

void Level::start(FieldSpan x, FieldSpan r) {
  if (parts_.order == Order::correct_then_smooth) return;
  const auto e = workspace_.borrow(r.shape());
  const auto w = workspace_.borrow(r.shape());
  parts_.correct(e, r, Result::overwritten);
  parts_.matrix(w, e, {.then = FusedBlas().set(x, {{1.0, x}, {1.0, e}}).set(r, {{1.0, r}, {-1.0, w}})});
}

void Level::apply(FieldSpan z, FieldView r) {
  if (parts_.order == Order::smooth_then_correct) {
    const auto rest = workspace_.borrow(r.shape());
    parts_.smooth(z, r, rest);
    return parts_.correct(z, rest, Result::added);
  }
  parts_.correct(z, r, Result::overwritten);
  parts_.smooth(z, r, {});
}

void minimal_residual(LinearMap matrix, int steps, FieldSpan u, FieldView b, Workspace& workspace) {
  constexpr double relaxation = 0.85;
  const auto r = workspace.borrow(b.shape());
  matrix(r, u, {.then = FusedBlas().set(r, {{1.0, b}, {-1.0, r}})});
  Descent(matrix, {Descent::Norm::residual, 0, 0, relaxation}, u, r, workspace).take_steps(steps);
}

}  // namespace ql
