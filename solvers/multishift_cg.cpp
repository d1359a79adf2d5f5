#include "solvers/multishift_cg.hpp"

#include <algorithm>
#include <cmath>
#include <list>
#include <utility>

namespace ql {
namespace {

/// A shift that is still being solved for. Its residual is zeta times that of the smallest shift.
struct Follower {
  ShiftedSystem& system;
  Workspace::Loan p;
  double zeta = 1, old_zeta = 1;
};

}  // namespace

void multishift_cg(const LinearOperator& matrix, std::span<ShiftedSystem> systems, FieldView b,
                   int max_iterations, Workspace& workspace) {
  const double least_shift = std::ranges::min(systems, {}, &ShiftedSystem::shift).shift;
  const auto r = workspace.borrow(b.shape());
  const auto p = workspace.borrow(b.shape());
  const auto t = workspace.borrow(b.shape());
  const auto w = workspace.borrow(b.shape());
  Algebra start;
  std::list<Follower> followers;
  for (ShiftedSystem& system : systems) {
    const Follower& follower = followers.emplace_back(Follower{system, workspace.borrow(b.shape())});
    start.set(system.x, {}).set(follower.p, {{1.0, b}});
  }
  double r2 = start.set(r, {{1.0, b}}).set(p, {{1.0, b}}).dot(b, b).run()(0, 0).real();

  double old_alpha = 1;
  double old_beta = 0;
  for (int iteration = 1; iteration <= max_iterations; ++iteration) {
    const auto finished = [&](const Follower& f) { return !(f.zeta * std::sqrt(r2) > f.system.target); };
    followers.remove_if(finished);
    if (followers.empty()) break;

    const Sums energy = matrix.apply(t, p, Algebra().dot(t, t).dot(p, p));
    const double alpha = r2 / (energy(0, 0).real() + least_shift * energy(1, 0).real());
    if (!std::isfinite(alpha)) break;
    const double new_r2 =
        matrix.adjoint()
            .apply(w, t, Algebra().set(r, {{1.0, r}, {-alpha, w}, {-alpha * least_shift, p}}).dot(r, r))(0, 0)
            .real();
    const double beta = new_r2 / r2;

    Algebra step;
    step.set(p, {{1.0, r}, {beta, p}});
    for (Follower& f : followers) {
      const double ratio = f.old_zeta * old_alpha /
                           (alpha * old_beta * (f.old_zeta - f.zeta) +
                            f.old_zeta * old_alpha * (1 + (f.system.shift - least_shift) * alpha));
      f.old_zeta = std::exchange(f.zeta, f.zeta * ratio);
      step.set(f.system.x, {{1.0, f.system.x}, {alpha * ratio, f.p}})
          .set(f.p, {{f.zeta, r}, {beta * ratio * ratio, f.p}});
      f.system.iterations = iteration;
    }
    step.run();
    r2 = new_r2;
    old_alpha = alpha;
    old_beta = beta;
  }
}

}  // namespace ql
