#include <cmath>

#include "solvers/krylov/krylov.hpp"
#include "solvers/krylov/reliable_updates.hpp"

namespace ql {

void conjugate_gradient(const Problem& problem, const Attempt& attempt, SolveState& state,
                        Workspace& workspace) {
  const FieldShape shape = problem.x.shape().in(attempt.precision);
  const int sources = shape.sources;
  const double shift = problem.shift.value_or(0);
  const auto x = workspace.borrow(shape);
  const auto r = workspace.borrow(shape);
  const auto p = workspace.borrow(shape);
  const auto t = workspace.borrow(shape);
  const auto w = workspace.borrow(shape);
  ReliableUpdates reliable(problem, Equations::normal, attempt, state, workspace, x, r);

  // The updates that end an iteration are deferred, and fused into the first sweep of the next.
  FusedBlas step;
  step.set(p, {{1.0, r}});
  Reals r2(1.0, sources);
  Complexes alpha(sources);
  Complexes beta(sources);
  while (reliable.running()) {
    // p^dagger A^dagger A p is |A p|^2, which is known in time to update r inside the second sweep.
    FusedBlas squares;
    squares.dot(t, t);
    if (shift != 0) squares.dot(p, p);
    const Sums energy = problem.matrix.apply(t, p, {step, squares, reliable.converged()});
    for (int i = 0; i < sources; ++i) alpha[i] = reliable.active(i) ? -r2[i] : 0;
    // The second sweep is queued before the CPU reads anything, so an iteration waits for a GPU only once.
    const Coefficients minus_alpha = energy.dividing_by_real_part(alpha, shift);
    FusedBlas descend;
    if (shift != 0) descend.set(w, {{1.0, w}, {shift, p}});
    descend.set(r, {{1.0, r}, {minus_alpha, w}}).dot(r, r).dot(r, w);
    const Sums after =
        problem.matrix.adjoint().apply(w, t, {.then = descend, .converged = reliable.converged()});
    alpha = -minus_alpha.values();
    for (int i = 0; i < sources; ++i)
      if (!std::isnormal(energy(0, i).real() + (shift != 0 ? shift * energy(1, i).real() : 0)))
        reliable.report_breakdown(i);

    step.clear().set(x, {{1.0, x}, {alpha, p}});
    if (!reliable.due_after_iteration(after.real(0))) {
      for (int i = 0; i < sources; ++i) {
        // This is Polak and Ribiere's form of beta, which is more robust in low precision.
        const double overlap = -alpha[i].real() * after(1, i).real();
        beta[i] = reliable.active(i) ? (overlap > 0 ? overlap : after(0, i).real()) / r2[i] : 0;
      }
      r2 = after.real(0);
      step.set(p, {{1.0, r}, {beta, p}});
      continue;
    }

    step.run();
    const Reals rescale = reliable.update();
    if (!reliable.running()) break;
    // The direction is kept, but made orthogonal to the new residual.
    const Complexes overlap = FusedBlas().dot(r, p).run()[0];
    Complexes along_r(1, sources);
    for (int i = 0; i < sources; ++i) {
      beta[i] = rescale[i] > 0 ? 1 / (rescale[i] * r2[i]) : 0;
      if (rescale[i] > 0) along_r[i] -= beta[i] * overlap[i];
    }
    r2 = 1;
    step.clear().set(p, {{along_r, r}, {beta, p}});
  }
  reliable.finish();
}

}  // namespace ql
