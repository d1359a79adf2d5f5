#include "solvers/krylov/multishift_cg.hpp"

#include <algorithm>
#include <cmath>
#include <list>
#include <utility>

namespace ql {
namespace {

/// The factor by which 32-bit iterations lower a true residual reliably.
constexpr double narrow_gain = 1e-5;

/// A shift that is still being solved for. Its residual is zeta times that of the smallest shift.
struct Follower {
  ShiftedSystem& system;
  /// x is the correction that has not yet been added to the system's x, and p is the search direction.
  Workspace::Loan x, p;
  double zeta = 1, old_zeta = 1;
};

/// The recurrences of multi-shift CG. Their fields are in units of `scale_`, which is the norm that the
/// residual had at the start or at the change of precision.
class MultishiftIteration {
 public:
  MultishiftIteration(const LinearOperator& matrix, std::span<ShiftedSystem> systems, FieldView b,
                      Precision precision, Workspace& workspace)
      : matrix_(matrix),
        workspace_(workspace),
        least_shift_(std::ranges::min(systems, {}, &ShiftedSystem::shift).shift),
        scale_(std::sqrt(norm2(b)[0])),
        r_(converted(b, scale_ > 0 ? 1 / scale_ : 0, precision)),
        p_(workspace.borrow(r_.shape())) {
    FusedBlas start;
    for (ShiftedSystem& system : systems) {
      zero(system.x);
      const Follower& f =
          followers_.emplace_back(Follower{system, workspace.borrow(r_.shape()), workspace.borrow(r_.shape())});
      start.set(f.x, {}).set(f.p, {{1.0, r_}});
    }
    r2_ = start.set(p_, {{1.0, r_}}).dot(r_, r_).run()(0, 0).real();
  }

  /// Drops the shifts that have converged, and says whether any is left.
  bool drop_converged() {
    const bool is_wide = r_.shape().precision == Precision::f64;
    // Below this norm, the iterated residuals say nothing about the true ones.
    const double floor = (is_wide ? 1e-17 : 3e-7) * scale_;
    // The margin leaves room for the rounding of 32 bits.
    const double margin = is_wide ? 1 : 0.8;
    followers_.remove_if([&](const Follower& f) {
      if (residual_of(f) > std::max(margin * f.system.target, floor)) return false;
      hand_over(f);
      return true;
    });
    return !followers_.empty();
  }

  /// Changes to 32 bits once every shift is near its target. An iteration's rounding error enters the solution
  /// in proportion to its residual, so the last iterations need fewer bits.
  void narrow_if_near() {
    if (r_.shape().precision != Precision::f64 || std::ranges::any_of(followers_, [&](const Follower& f) {
          return narrow_gain * residual_of(f) > f.system.target;
        }))
      return;
    const double norm = std::sqrt(r2_);
    r_ = converted(r_, 1 / norm, Precision::f32);
    p_ = converted(p_, 1 / norm, Precision::f32);
    for (Follower& f : followers_) {
      hand_over(f);
      f.x = workspace_.borrow(r_.shape());
      zero(f.x);
      f.p = converted(f.p, 1 / norm, Precision::f32);
    }
    scale_ *= norm;
    r2_ = 1;
  }

  /// Returns false at a breakdown.
  bool step() {
    const auto t = workspace_.borrow(r_.shape());
    const auto w = workspace_.borrow(r_.shape());
    const Sums energy = matrix_.apply(t, p_, {.then = FusedBlas().dot(t, t).dot(p_, p_)});
    const double alpha = r2_ / (energy(0, 0).real() + least_shift_ * energy(1, 0).real());
    if (!std::isfinite(alpha)) return false;
    FusedBlas descend;
    descend.set(r_, {{1.0, r_}, {-alpha, w}, {-alpha * least_shift_, p_}}).dot(r_, r_);
    const double new_r2 = matrix_.adjoint().apply(w, t, {.then = descend})(0, 0).real();
    const double beta = new_r2 / r2_;

    FusedBlas updates;
    updates.set(p_, {{1.0, r_}, {beta, p_}});
    for (Follower& f : followers_) {
      const double ratio = f.old_zeta * old_alpha_ /
                           (alpha * old_beta_ * (f.old_zeta - f.zeta) +
                            f.old_zeta * old_alpha_ * (1 + (f.system.shift - least_shift_) * alpha));
      f.old_zeta = std::exchange(f.zeta, f.zeta * ratio);
      updates.set(f.x, {{1.0, f.x}, {alpha * ratio, f.p}})
          .set(f.p, {{f.zeta, r_}, {beta * ratio * ratio, f.p}});
      ++f.system.iterations;
    }
    updates.run();
    r2_ = new_r2;
    old_alpha_ = alpha;
    old_beta_ = beta;
    return true;
  }

  void finish() {
    for (const Follower& f : followers_) hand_over(f);
  }

 private:
  double residual_of(const Follower& f) const { return f.zeta * std::sqrt(r2_) * scale_; }

  /// Returns factor times a 64-bit field, in the given precision.
  Workspace::Loan converted(FieldView field, double factor, Precision precision) const {
    auto wide = workspace_.borrow(field.shape());
    FusedBlas().set(wide, {{factor, field}}).run();
    if (precision == Precision::f64) return wide;
    auto narrow = workspace_.borrow(field.shape().in(precision));
    copy(narrow, wide);
    return narrow;
  }

  void hand_over(const Follower& f) const {
    const auto wide = workspace_.borrow(f.system.x.shape());
    copy(wide, f.x);
    FusedBlas().set(f.system.x, {{1.0, f.system.x}, {scale_, wide}}).run();
  }

  const LinearOperator& matrix_;
  Workspace& workspace_;
  double least_shift_, scale_;
  Workspace::Loan r_, p_;
  std::list<Follower> followers_;
  double r2_ = 0, old_alpha_ = 1, old_beta_ = 0;
};

/// Whether it pays to begin in 32 bits and then finish each shift separately. An iteration in 64 bits costs
/// about two in 32, so it pays if all the other shifts together need no more iterations than the smallest
/// shift. A shift's iterations are taken to go as 1 / sqrt(lowest eigenvalue + shift), and the lowest
/// eigenvalue to be a hundredth of the source's Rayleigh quotient.
bool are_cheap_to_finish(const LinearOperator& matrix, std::span<ShiftedSystem> systems, FieldView b,
                         Workspace& workspace) {
  if (systems.size() == 1) return true;
  const auto t = workspace.borrow(b.shape());
  const Sums sums = matrix.apply(t, b, {.then = FusedBlas().dot(t, t).dot(b, b)});
  if (!std::isnormal(sums(0, 0).real())) return false;
  const double lowest = 0.01 * sums(0, 0).real() / sums(1, 0).real();
  const double least = std::ranges::min(systems, {}, &ShiftedSystem::shift).shift;
  double iterations = 0;
  int slowest = 0;
  for (const ShiftedSystem& system : systems) {
    const double share = std::sqrt((lowest + least) / (lowest + system.shift));
    iterations += share;
    slowest += share > 0.95 ? 1 : 0;
  }
  // Starting again costs the slowest shifts most, because CG has to find the low modes anew.
  return iterations <= 2.1 && slowest == 1;
}

}  // namespace

void multishift_cg(const LinearOperator& matrix, std::span<ShiftedSystem> systems, FieldView b,
                   std::optional<Precision> precision, int max_iterations, Workspace& workspace) {
  const Precision first = precision                                            ? arithmetic(*precision)
                          : are_cheap_to_finish(matrix, systems, b, workspace) ? Precision::f32
                                                                               : Precision::f64;
  MultishiftIteration iteration(matrix, systems, b, first, workspace);
  for (int done = 0; done < max_iterations && iteration.drop_converged(); ++done) {
    if (!precision) iteration.narrow_if_near();
    if (!iteration.step()) break;
  }
  iteration.finish();
}

}  // namespace ql
