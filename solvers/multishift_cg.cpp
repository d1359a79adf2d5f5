#include "solvers/multishift_cg.hpp"

#include <algorithm>
#include <cmath>
#include <list>
#include <utility>

namespace ql {
namespace {

/// A shift that is still being solved for, for a source of norm one. Its residual is zeta times that of the
/// smallest shift.
struct Follower {
  ShiftedSystem& system;
  Workspace::Loan x, p;
  double zeta = 1, old_zeta = 1;
};

}  // namespace

void multishift_cg(const LinearOperator& matrix, std::span<ShiftedSystem> systems, FieldView b,
                   Precision precision, int max_iterations, Workspace& workspace) {
  const double least_shift = std::ranges::min(systems, {}, &ShiftedSystem::shift).shift;
  const double norm = std::sqrt(norm2(b)[0]);
  // Below this the iterated residuals say nothing of the true ones.
  const double floor = precision == Precision::f64 ? 1e-17 : 3e-7;
  const FieldShape shape = b.shape().in(precision);
  const auto r = workspace.borrow(shape);
  const auto p = workspace.borrow(shape);
  const auto t = workspace.borrow(shape);
  const auto w = workspace.borrow(shape);
  Algebra().set(systems[0].x, {{norm > 0 ? 1 / norm : 0, b}}).run();
  copy(r, systems[0].x);
  Algebra start;
  std::list<Follower> followers;
  for (ShiftedSystem& system : systems) {
    const Follower& f =
        followers.emplace_back(Follower{system, workspace.borrow(shape), workspace.borrow(shape)});
    start.set(f.x, {}).set(f.p, {{1.0, r}});
  }
  double r2 = start.set(p, {{1.0, r}}).dot(r, r).run()(0, 0).real();
  const auto hand_over = [&](const Follower& f) {
    copy(f.system.x, f.x);
    Algebra().set(f.system.x, {{norm, f.system.x}}).run();
  };

  double old_alpha = 1;
  double old_beta = 0;
  for (int iteration = 1; iteration <= max_iterations; ++iteration) {
    followers.remove_if([&](const Follower& f) {
      if (f.zeta * std::sqrt(r2) * norm > std::max(f.system.target, floor * norm)) return false;
      hand_over(f);
      return true;
    });
    if (followers.empty()) break;

    const Sums energy = matrix.apply(t, p, {.then = Algebra().dot(t, t).dot(p, p)});
    const double alpha = r2 / (energy(0, 0).real() + least_shift * energy(1, 0).real());
    if (!std::isfinite(alpha)) break;
    const double new_r2 =
        matrix.adjoint()
            .apply(w, t,
                   {.then = Algebra().set(r, {{1.0, r}, {-alpha, w}, {-alpha * least_shift, p}}).dot(r, r)})(0,
                                                                                                             0)
            .real();
    const double beta = new_r2 / r2;

    Algebra step;
    step.set(p, {{1.0, r}, {beta, p}});
    for (Follower& f : followers) {
      const double ratio = f.old_zeta * old_alpha /
                           (alpha * old_beta * (f.old_zeta - f.zeta) +
                            f.old_zeta * old_alpha * (1 + (f.system.shift - least_shift) * alpha));
      f.old_zeta = std::exchange(f.zeta, f.zeta * ratio);
      step.set(f.x, {{1.0, f.x}, {alpha * ratio, f.p}}).set(f.p, {{f.zeta, r}, {beta * ratio * ratio, f.p}});
      f.system.iterations = iteration;
    }
    step.run();
    r2 = new_r2;
    old_alpha = alpha;
    old_beta = beta;
  }
  std::ranges::for_each(followers, hand_over);
}

}  // namespace ql
