#include "solvers/krylov/cg_step.hpp"
#include "solvers/krylov/krylov.hpp"
#include "solvers/krylov/reliable_updates.hpp"

namespace ql {

void conjugate_gradient(const Problem& problem, const Attempt& attempt, SolveState& state,
                        Workspace& workspace) {
  const FieldShape shape = problem.x.shape().in(attempt.precision);
  const int sources = shape.sources;
  const auto x = workspace.borrow(shape);
  const auto r = workspace.borrow(shape);
  const auto p = workspace.borrow(shape);
  const CgStep descent(problem.matrix, problem.shift.value_or(0), shape, workspace);
  ReliableUpdates reliable(problem, Equations::normal, attempt, state, workspace, x, r);

  // The updates that end an iteration are deferred, and fused into the first sweep of the next.
  FusedBlas step;
  step.set(p, {{1.0, r}});
  Reals r2(1.0, sources);
  Complexes beta(sources);
  while (reliable.running()) {
    for (int i = 0; i < sources; ++i)
      if (!reliable.active(i)) r2[i] = 0;
    const CgStep::Result taken = descent.take(step, r, r, p, r2, reliable.converged());
    for (int i = 0; i < sources; ++i)
      if (taken.alpha[i] == 0) reliable.report_breakdown(i);

    step.set(x, {{1.0, x}, {as_complex(taken.alpha), p}});
    if (!reliable.due_after_iteration(taken.r2)) {
      // This is Polak and Ribiere's form of beta, which is more robust in low precision.
      for (int i = 0; i < sources; ++i)
        beta[i] = reliable.active(i) ? (taken.overlap[i] > 0 ? taken.overlap[i] : taken.r2[i]) / r2[i] : 0;
      r2 = taken.r2;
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
      beta[i] = rescale[i] > 0 && r2[i] > 0 ? 1 / (rescale[i] * r2[i]) : 0;
      if (rescale[i] > 0) along_r[i] -= beta[i] * overlap[i];
    }
    r2 = 1;
    step.clear().set(p, {{along_r, r}, {beta, p}});
  }
  reliable.finish();
}

}  // namespace ql
