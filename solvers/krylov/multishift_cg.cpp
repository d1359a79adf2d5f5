#include "solvers/krylov/multishift_cg.hpp"

#include <algorithm>
#include <cmath>
#include <list>
#include <memory>
#include <utility>
#include <vector>

#include "operators/iteration_gauge.hpp"
#include "solvers/krylov/cg_step.hpp"

namespace ql {
namespace {

/// The factor by which 32-bit iterations lower a true residual reliably.
constexpr double narrow_gain = 1e-5;

/// An iteration in 64 bits costs about this many in 32.
constexpr double wide_effort = 2;

/// The most residuals that are kept, so that the fields of the shifts pass through memory only once in as many
/// iterations.
constexpr std::size_t most_deferred = abi::max_terms - 2;

/// A shift that is still being solved for. Its residual is zeta times that of the smallest shift.
struct Follower {
  ShiftedSystem& system;
  /// x is the correction that has not yet been added to the system's x, and p is the search direction.
  Workspace::Loan x, p;
  double zeta = 1, old_zeta = 1;
  /// The two fields lag behind the iteration. These are the coefficients, first of the field p and then of each
  /// kept residual, of what x still lacks and of the present direction.
  std::vector<double> in_x{0}, in_p{1};
  /// The logarithm of the least residual so far, at the start and at each forecast.
  std::vector<double> history{};
};

/// The recurrences of multi-shift CG. Their fields are in units of `scale_`, which is the norm that the
/// residual had at the start or at the change of precision.
class MultishiftIteration {
 public:
  MultishiftIteration(const LinearOperator& matrix, std::span<ShiftedSystem> systems, FieldView b,
                      Precision precision, Workspace& workspace)
      : matrix_(matrix),
        gauge_(matrix.dirac),
        workspace_(workspace),
        least_shift_(std::ranges::min(systems, {}, &ShiftedSystem::shift).shift),
        scale_(std::sqrt(norm2(b)[0])),
        p_(converted(b, scale_ > 0 ? 1 / scale_ : 0, precision)) {
    FusedBlas start;
    for (ShiftedSystem& system : systems) {
      zero(system.x);
      const Follower& f =
          followers_.emplace_back(Follower{system, workspace.borrow(p_.shape()), workspace.borrow(p_.shape())});
      start.set(f.x, {}).set(f.p, {{1.0, p_}});
    }
    begin_with(workspace.borrow(p_.shape()));
    r2_ = start.set(r(), {{1.0, p_}}).dot(p_, p_).run()(0, 0).real();
  }

  /// Drops the shifts that have converged, and says whether any is left.
  bool drop_converged() {
    const bool is_wide = p_.shape().precision == Precision::f64;
    // Below this norm, the iterated residuals say nothing about the true ones.
    const double floor = (is_wide ? 1e-17 : 3e-7) * scale_;
    // The margin leaves room for the rounding of 32 bits.
    const double margin = is_wide ? 1 : 0.8;
    const auto is_open = [&](const Follower& f) {
      return residual_of(f) > std::max(margin * f.system.target, floor);
    };
    const bool goes_on = std::ranges::any_of(followers_, is_open);
    followers_.remove_if([&](const Follower& f) {
      if (is_open(f) || (goes_on && f.system.runs_on && residual_of(f) > floor)) return false;
      hand_over(f);
      return true;
    });
    return !followers_.empty();
  }

  /// Changes to 32 bits once every shift is near its target. An iteration's rounding error enters the solution
  /// in proportion to its residual, so the last iterations need fewer bits.
  void narrow_if_near() {
    if (p_.shape().precision != Precision::f64 || std::ranges::any_of(followers_, [&](const Follower& f) {
          return narrow_gain * residual_of(f) > f.system.target;
        }))
      return;
    catch_up();
    const double norm = std::sqrt(r2_);
    p_ = converted(p_, 1 / norm, Precision::f32);
    for (Follower& f : followers_) {
      hand_over(f);
      f.x = workspace_.borrow(p_.shape());
      zero(f.x);
      f.p = converted(f.p, 1 / norm, Precision::f32);
    }
    begin_with(converted(r(), 1 / norm, Precision::f32));
    scale_ *= norm;
    r2_ = 1;
  }

  /// Returns false at a breakdown.
  bool step() {
    if (kept_ == residuals_.size()) catch_up();
    const CgStep::Result taken = descent_->take(pending_, residuals_[kept_], r(), p_, {r2_});
    const double alpha = taken.alpha[0];
    if (!std::isnormal(alpha)) return false;
    newest_ = kept_++;
    const double beta = taken.r2[0] / r2_;
    pending_.set(p_, {{1.0, r()}, {beta, p_}});
    for (Follower& f : followers_) {
      const double ratio = f.old_zeta * old_alpha_ /
                           (alpha * old_beta_ * (f.old_zeta - f.zeta) +
                            f.old_zeta * old_alpha_ * (1 + (f.system.shift - least_shift_) * alpha));
      f.old_zeta = std::exchange(f.zeta, f.zeta * ratio);
      // x += alpha ratio p, and then p = zeta r + beta ratio^2 p.
      for (std::size_t k = 0; k < kept_; ++k) {
        f.in_x[k] += alpha * ratio * f.in_p[k];
        f.in_p[k] *= beta * ratio * ratio;
      }
      f.in_x.push_back(0);
      f.in_p.push_back(f.zeta);
      ++f.system.iterations;
    }
    r2_ = taken.r2[0];
    old_alpha_ = alpha;
    old_beta_ = beta;
    return true;
  }

  /// Forecasts from the rate of convergence in the later half of the iterations so far. It must be called after
  /// every `interval` iterations, and once before the first.
  std::vector<ShiftOutlook> outlooks(int interval) {
    const double effort = p_.shape().precision == Precision::f64 ? wide_effort : 1;
    std::vector<ShiftOutlook> all;
    for (Follower& f : followers_) {
      const double now = std::log10(residual_of(f));
      f.history.push_back(f.history.empty() ? now : std::min(now, f.history.back()));
      const std::size_t span = f.history.size() / 2;
      const double gained = f.history[f.history.size() - 1 - span] - f.history.back();
      const double decades = decades_to_go({residual_of(f)}, {f.system.target});
      // On a plateau, the forecast is for a slow but finite rate.
      constexpr double least_gain = 0.5;
      all.push_back(
          {effort * static_cast<double>(span) * interval * decades / std::max(gained, least_gain), decades});
    }
    std::ranges::sort(all, std::greater{}, &ShiftOutlook::effort);
    return all;
  }

  void finish(bool leaves_the_rest) {
    for (const Follower& f : followers_) {
      hand_over(f);
      f.system.is_left = leaves_the_rest;
    }
  }

 private:
  FieldSpan r() const { return residuals_[newest_]; }
  double residual_of(const Follower& f) const { return f.zeta * std::sqrt(r2_) * scale_; }

  /// Takes the first residual, and borrows the other fields of its precision.
  void begin_with(Workspace::Loan residual) {
    residuals_.clear();
    residuals_.push_back(std::move(residual));
    while (residuals_.size() < std::min(most_deferred, followers_.size()))
      residuals_.push_back(workspace_.borrow(p_.shape()));
    newest_ = 0;
    descent_ = std::make_unique<CgStep>(matrix_, least_shift_, p_.shape(), workspace_);
  }

  std::vector<FusedBlas::Term> terms_of(const Follower& f, const std::vector<double>& coefficients) const {
    std::vector<FusedBlas::Term> terms{{coefficients[0], f.p}};
    for (std::size_t k = 0; k < kept_; ++k) terms.emplace_back(coefficients[k + 1], residuals_[k]);
    return terms;
  }

  /// The newest residual does not enter x, so it need not have been written yet.
  void add_update_of_x(FusedBlas& blas, const Follower& f) const {
    std::vector<FusedBlas::Term> terms = terms_of(f, f.in_x);
    terms.emplace_back(1.0, f.x);
    blas.set(f.x, terms);
  }

  /// Brings all fields up to date in one pass, which frees the kept residuals.
  void catch_up() {
    for (Follower& f : followers_) {
      add_update_of_x(pending_, f);
      pending_.set(f.p, terms_of(f, f.in_p));
      f.in_x = {0};
      f.in_p = {1};
    }
    pending_.run();
    pending_.clear();
    kept_ = 0;
  }

  /// Returns factor times a 64-bit field, in the given precision.
  Workspace::Loan converted(FieldView field, double factor, Precision precision) const {
    auto wide = workspace_.borrow(field.shape());
    FusedBlas().set(wide, {{factor, field}}).run();
    if (precision == Precision::f64) return wide;
    auto narrow = workspace_.borrow(field.shape().in(precision));
    copy(narrow, wide);
    gauge_.enter(narrow);
    return narrow;
  }

  /// Adds a follower's correction to its solution, which uses the correction up.
  void hand_over(const Follower& f) const {
    if (kept_ > 0) {
      FusedBlas update;
      add_update_of_x(update, f);
      update.run();
    }
    const auto wide = workspace_.borrow(f.system.x.shape());
    gauge_.leave(f.x);
    copy(wide, f.x);
    FusedBlas().set(f.system.x, {{1.0, f.system.x}, {scale_, wide}}).run();
  }

  const LinearOperator& matrix_;
  IterationGauge gauge_;
  Workspace& workspace_;
  double least_shift_, scale_;
  Workspace::Loan p_;
  /// The first `kept_` of these are the residuals since the followers were last brought up to date.
  std::vector<Workspace::Loan> residuals_;
  std::size_t kept_ = 0, newest_ = 0;
  std::unique_ptr<CgStep> descent_;
  /// The updates that end an iteration, which run within the first sweep of the next.
  FusedBlas pending_;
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
                   std::optional<Precision> precision, int max_iterations, Workspace& workspace,
                   const std::optional<ShiftRule>& stops) {
  const Precision first = precision                                            ? arithmetic(*precision)
                          : are_cheap_to_finish(matrix, systems, b, workspace) ? Precision::f32
                                                                               : Precision::f64;
  MultishiftIteration iteration(matrix, systems, b, first, workspace);
  for (int done = 0; done < max_iterations && iteration.drop_converged(); ++done) {
    b.lattice().allow_interrupt();
    constexpr int interval = 16;
    if (stops && done % interval == 0 && (*stops)(iteration.outlooks(interval))) return iteration.finish(true);
    if (!precision) iteration.narrow_if_near();
    if (!iteration.step()) break;
  }
  iteration.finish(false);
}

}  // namespace ql
