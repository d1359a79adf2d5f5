#include <cmath>

#include "solvers/krylov/krylov.hpp"
#include "solvers/krylov/reliable_updates.hpp"

namespace ql {
namespace {

/// Whether it is safe to divide by this coefficient.
bool usable(Complex a) { return std::isfinite(std::norm(a)) && std::norm(a) > 0; }

/// Returns a / b, or 0 at a breakdown. It never divides by zero, which a Fortran application may trap.
Complex quotient(Complex a, Complex b) { return usable(b) && usable(a / b) ? a / b : 0; }

}  // namespace

void bicgstab(const Problem& problem, const Attempt& attempt, SolveState& state, Workspace& workspace) {
  ensure(!problem.shift, "BiCGStab is not given a normal system");
  const FieldShape shape = problem.x.shape().in(attempt.precision);
  const int sources = shape.sources;
  const auto x = workspace.borrow(shape);
  const auto r = workspace.borrow(shape);
  const auto shadow = workspace.borrow(shape);
  const auto p = workspace.borrow(shape);
  const auto v = workspace.borrow(shape);
  const auto t = workspace.borrow(shape);
  LinearOperator matrix = problem.matrix;
  Equations equations = Equations::as_given;
  if (attempt.ssor) {
    matrix.kind = SsorOperator{};
    equations = Equations::ssor;
  } else if (matrix.schur_form() && matrix.schur_form() != SchurForm::symmetric &&
             matrix.dagger == Dagger::no) {
    // The symmetric Schur operator costs the same, and with a clover term needs fewer iterations.
    matrix.kind = SchurOperator{matrix.sites(), SchurForm::symmetric};
    equations = Equations::symmetric;
  }
  ReliableUpdates reliable(problem, equations, attempt, state, workspace, x, r);
  // Below this cosine between the shadow residual and the residual, rho is only rounding error.
  const double least_cosine = attempt.precision == Precision::f64 ? 1e-16 : 1e-11;

  // The updates that end an iteration are deferred, and fused into the first sweep of the next.
  FusedBlas step;
  step.set(shadow, {{1.0, r}}).set(p, {{1.0, r}});
  Complexes rho(1, sources);
  Complexes alpha(sources);
  Complexes omega(sources);
  Reals r2(sources);
  while (reliable.running()) {
    const Sums shadow_v = matrix.apply(v, p, {step, FusedBlas().dot(shadow, v), reliable.converged()});
    for (int i = 0; i < sources; ++i) alpha[i] = reliable.active(i) ? -rho[i] : 0;
    // The second sweep is queued before the CPU reads anything, so an iteration waits for a GPU only once.
    const Coefficients minus_alpha = shadow_v.dividing(alpha);
    step.clear().set(r, {{1.0, r}, {minus_alpha, v}});

    // These five products also give the next residual's norm and the next rho, which saves a reduction.
    const Sums sums = matrix.apply(
        t, r,
        {step, FusedBlas().dot(t, r).dot(t, t).dot(r, r).dot(shadow, r).dot(shadow, t), reliable.converged()});
    alpha = -minus_alpha.values();
    const Complexes old_rho = rho;
    // These are the factors of p = r + beta p + gamma v. They stay zero for a source that drops its direction.
    Complexes beta(sources);
    Complexes gamma(sources);
    const auto keep_direction = [&](int i) {
      beta[i] = rho[i] / old_rho[i] * alpha[i] / omega[i];
      gamma[i] = -(rho[i] / old_rho[i]) * alpha[i];
    };
    for (int i = 0; i < sources; ++i) {
      omega[i] = reliable.active(i) ? quotient(sums(0, i), sums(1, i)) : 0;
      if (!reliable.active(i)) continue;
      if (omega[i].real() < 0) reliable.report_negative_direction(i);
      r2[i] = sums(2, i).real() - (std::conj(omega[i]) * sums(0, i)).real();
      rho[i] = sums(3, i) - omega[i] * sums(4, i);
      if (usable(alpha[i]) && usable(omega[i]) &&
          std::norm(rho[i]) > least_cosine * least_cosine * std::abs(r2[i])) {
        keep_direction(i);
      } else {
        reliable.report_breakdown(i);
      }
    }

    step.clear().set(x, {{1.0, x}, {alpha, p}, {omega, r}});
    if (!reliable.due_after_iteration(r2)) {
      step.set(r, {{1.0, r}, {-omega, t}}).set(p, {{1.0, r}, {beta, p}, {gamma, v}});
      continue;
    }

    step.run();
    const Reals rescale = reliable.update();
    if (!reliable.running()) break;
    Complexes restart(sources);
    for (int i = 0; i < sources; ++i) restart[i] = rescale[i] > 0 ? 0 : 1;
    rho = FusedBlas().set(shadow, {{restart, r}, {Complex(1) - restart, shadow}}).dot(shadow, r).run()[0];
    // The update has rescaled r. The ratio of the new rho to the old one brings the direction to the same
    // scale.
    beta = gamma = Complex(0);
    for (int i = 0; i < sources; ++i)
      if (rescale[i] > 0) keep_direction(i);
    step.clear().set(p, {{1.0, r}, {beta, p}, {gamma, v}});
  }
  reliable.finish();
}

}  // namespace ql
