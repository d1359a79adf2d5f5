#include "solvers/krylov/reliable_updates.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace ql {
namespace {

/// A source whose residual has fallen by this further factor forces an update, before it runs out of precision.
constexpr double most_lead = 0.1;
/// However fast it falls, the residual is recomputed after this fall in 64, 32 and 16 bits.
constexpr std::array deepest_fall{1e-12, 1e-4, 3e-3};
/// This limits how far the iterated residual can drift from the true one while it is not falling.
constexpr int most_iterations_between_updates = 250;
/// A recomputed residual this much above the iterated one shows that rounding has taken over.
constexpr double tolerated_gap = 4;
constexpr int most_setbacks = 3;
constexpr int least_patience = 250;
/// Above the critical mass BiCGStab meets almost no negative direction. Below that mass, where CG is several
/// times faster, it meets one in a third to a half of its iterations.
constexpr double indefinite_share = 0.3;
constexpr int least_sample = 50;

}  // namespace

ReliableUpdates::ReliableUpdates(const Problem& problem, Equations equations, const Attempt& attempt,
                                 SolveState& state, Workspace& workspace, FieldSpan correction, FieldSpan r,
                                 Sources coupling)
    : problem_(problem),
      equations_(equations),
      coupling_(coupling),
      attempt_(attempt),
      state_(state),
      workspace_(workspace),
      correction_(correction),
      r_(r),
      gauge_(problem.matrix.dirac),
      best_(workspace.borrow(problem.x.shape())),
      sources_(problem.x.shape().sources) {
  renew(true);
  state_.x_is_zero = false;
}

bool ReliableUpdates::running() const { return std::ranges::any_of(sources_, &Source::active); }

bool ReliableUpdates::is_indefinite(const Source& source) const {
  return attempt_.impatient && iterations_ >= least_sample &&
         source.negative_directions >= indefinite_share * iterations_;
}

bool ReliableUpdates::should_yield(Source& source) const {
  constexpr int first_forecast = 8;
  if (!attempt_.yields_beyond || source.goal <= 0 || !(source.now > source.goal)) return false;
  source.distance = std::min(source.distance, std::log(source.now / source.goal));
  if (!std::has_single_bit(static_cast<unsigned>(iterations_))) return false;
  const double earlier = std::exchange(source.earlier_distance, source.distance);
  // The first iterations are always fast, so the forecast takes the rate of the later half.
  const double rate = (earlier - source.distance) / (iterations_ / 2.0);
  // A short stagnation says little about the distant future, so a forecast reaches only so far.
  constexpr double reach = 8;
  return iterations_ >= first_forecast && source.negative_directions == 0 &&
         *attempt_.yields_beyond <= reach * iterations_ && source.distance > rate * *attempt_.yields_beyond;
}

bool ReliableUpdates::is_too_slow(Source& source) const {
  if (const double residual = source.scale * source.now;
      residual <= source.decade / 10 || source.now <= source.goal) {
    source.decade = residual;
    source.decade_iteration = iterations_;
  }
  return attempt_.most_per_decade && iterations_ - source.decade_iteration >= *attempt_.most_per_decade;
}

abi::ConvergedSources ReliableUpdates::inactive() const {
  abi::ConvergedSources mask = 0;
  for (int i = 0; i < std::min<std::ptrdiff_t>(std::ssize(sources_), abi::max_masked_sources); ++i)
    mask |= active(i) ? 0 : abi::ConvergedSources{1} << i;
  return mask;
}

bool ReliableUpdates::due_after_iteration(const Reals& r2) {
  problem_.x.lattice().allow_interrupt();
  bool due = ++iterations_ - last_update_ >= most_iterations_between_updates;
  converged_ = inactive();
  const bool is_early = iterations_ - last_update_ < attempt_.least_between_updates;
  const double fall =
      is_early ? std::min(deepest_fall[index_of(attempt_.precision)], attempt_.fall) : attempt_.fall;
  // `lag` is summed over the sources that have not reached their goals. It is positive if, on average, their
  // residuals have not fallen far enough for an update.
  double lag = 0;
  for (int i = 0; i < std::ssize(sources_); ++i) {
    if (!active(i)) continue;
    Source& source = sources_[i];
    source.now = std::sqrt(std::abs(r2[i]));
    source.peak = std::max(source.peak, source.now);
    const bool exhausted = ++state_.iterations[i] >= attempt_.max_iterations;
    if (should_yield(source)) due = outgrown_ = state_.has_yielded = true;
    if (is_too_slow(source)) due = outgrown_ = true;
    due = due || exhausted || source.broke_down || is_indefinite(source) || !std::isfinite(source.now);
    if (due || source.now <= source.goal) continue;
    due = source.now <= most_lead * fall * source.peak;
    lag += std::log(source.now / (fall * source.peak));
  }
  if (due || lag <= 0) return true;
  if (coupling_ == Sources::independent)
    for (Source& source : sources_) source.waits = source.now <= source.goal;
  return false;
}

Reals ReliableUpdates::update() {
  // If the residual falls this slowly, the matrix is so ill-conditioned that 16 bits can take many times as
  // many iterations as 32.
  if (attempt_.impatient && attempt_.precision == Precision::i16 &&
      iterations_ - last_update_ >= most_iterations_between_updates)
    outgrown_ = true;
  last_update_ = iterations_;
  Complexes scales(sources_.size());
  for (std::size_t i = 0; i < sources_.size(); ++i) scales[i] = sources_[i].active ? sources_[i].scale : 0;
  {
    const auto wide = workspace_.borrow(problem_.x.shape());
    if (equations_ == Equations::ssor)
      problem_.matrix.dirac.ssor_parts()->from_ssor_unknown(correction_, problem_.matrix.dagger);
    gauge_.leave(correction_);
    copy(wide, correction_);
    FusedBlas().set(problem_.x, {{1.0, problem_.x}, {scales, wide}}).run();
  }
  return renew(false);
}

bool ReliableUpdates::judge(int i, double residual, bool first) {
  Source& source = sources_[i];
  const bool best = first || residual < state_.residuals[i];
  if (best) state_.residuals[i] = residual;
  if (first || residual < source.milestone / 2) {
    source.milestone = residual;
    source.milestone_iteration = iterations_;
    source.setbacks = 0;
  }
  const bool slow = attempt_.impatient && iterations_ - source.milestone_iteration >
                                              std::max(least_patience, source.milestone_iteration);
  if (residual > 0) source.goal = attempt_.targets[i] / residual;
  source.active = std::isfinite(residual) && residual > attempt_.targets[i] && !slow && !outgrown_ &&
                  !is_indefinite(source) && source.setbacks < most_setbacks &&
                  state_.iterations[i] < attempt_.max_iterations;
  return best;
}

void ReliableUpdates::hand_over(FieldSpan residual, const Complexes& factors, FusedBlas& pending) {
  pending.set(residual, {{factors, residual}}).run();
  copy(r_, residual);
  gauge_.enter(r_);
}

Reals ReliableUpdates::renew(bool first) {
  const int count = static_cast<int>(sources_.size());
  auto residual = workspace_.borrow(problem_.x.shape());
  if (state_.x_is_zero) copy(residual, problem_.b);
  Reals norms =
      state_.x_is_zero ? Reals(std::sqrt(norm2(residual))) : compute_residual(problem_, residual, workspace_);

  Complexes improved(count);
  for (int i = 0; i < count; ++i)
    if (sources_[i].active && judge(i, norms[i], first)) improved[i] = 1;
  FusedBlas blas;
  blas.set(best_, {{improved, problem_.x}, {Complex(1) - improved, best_}});
  Reals rescale(count);
  if (!running()) {
    blas.run();
    return rescale;
  }

  if (equations_ == Equations::normal && !problem_.shift) {
    auto projected = workspace_.borrow(problem_.x.shape());
    norms = std::sqrt(problem_.matrix.adjoint()
                          .apply(projected, residual, {.then = FusedBlas().dot(projected, projected)})
                          .real(0));
    residual = std::move(projected);
  } else if (equations_ == Equations::symmetric) {
    problem_.matrix.dirac.even_odd().diagonal_inverse(residual, residual, Dagger::no);
    norms = std::sqrt(norm2(residual));
  }
  // SSOR exists only in the method's precision. `units` are the factors that were taken out before the
  // rounding.
  Reals units(1.0, count);
  if (equations_ == Equations::ssor) {
    Complexes inverses(count);
    for (int i = 0; i < count; ++i) inverses[i] = sources_[i].active ? 1 / norms[i] : 0;
    hand_over(residual, inverses, blas);
    problem_.matrix.dirac.ssor_parts()->to_ssor_source(r_, problem_.matrix.dagger);
    units = norms;
    norms *= std::sqrt(norm2(r_));
  }
  Complexes normalisation(count);
  for (int i = 0; i < count; ++i) {
    Source& source = sources_[i];
    // The least-squares residual can vanish while the true one does not only if the matrix is singular.
    if (!(norms[i] > 0)) source.active = false;
    if (!source.active) continue;
    const bool setback =
        !first && (source.broke_down || !(norms[i] < tolerated_gap * source.scale * source.now));
    if (setback) ++source.setbacks;
    rescale[i] = setback || source.waits ? 0 : source.scale / norms[i];
    normalisation[i] = units[i] / norms[i];
    source.scale = norms[i];
    source.now = source.peak = 1;
    source.broke_down = source.waits = false;
  }
  converged_ = inactive();
  if (equations_ == Equations::ssor) {
    FusedBlas().set(r_, {{normalisation, r_}}).run();
  } else {
    hand_over(residual, normalisation, blas);
  }
  zero(correction_);
  return rescale;
}

bool ReliableUpdates::must_restart(const Reals& rescale) const {
  for (int i = 0; i < std::ssize(sources_); ++i)
    if (active(i) && rescale[i] == 0) return true;
  return false;
}

void ReliableUpdates::finish() { copy(problem_.x, best_); }

}  // namespace ql
