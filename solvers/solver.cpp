#include "solvers/solver.hpp"

#include <algorithm>
#include <cmath>

#include "base/stopwatch.hpp"
#include "lattice/field/random.hpp"
#include "solvers/multigrid/schur_smoother.hpp"
#include "solvers/site_rule.hpp"
#include "solvers/slice_rule.hpp"

namespace ql {
namespace {

void start_from_guess(FieldSpan x, const SourceScale& scale) {
  // A zero source gives zero, whatever the guess.
  Complexes kept(x.shape().sources);
  for (int i = 0; i < x.shape().sources; ++i) kept[i] = scale.norms()[i] > 0 ? scale.factor(i) : 0;
  if (!std::isfinite(FusedBlas().set(x, {{kept, x}}).dot(x, x).run().real(0).sum()))
    refuse("the guess holds numbers that are not finite, or is out of all proportion to the source");
}

std::unique_ptr<LocalRule> local_rule(const SolverSettings& settings, const SourceScale& scale,
                                      const Reals& targets) {
  if (settings.stop == Stop::slices)
    return std::make_unique<SliceRule>(settings.slice_slack, scale.norms(), targets);
  if (settings.stop == Stop::sites)
    return std::make_unique<SiteRule>(
        SiteRule::Measure::against_solution,
        Reals(settings.site_tolerance.value_or(settings.tolerance), targets.size()), targets);
  Reals limits = largest_on_sites(scale.b());
  for (std::size_t i = 0; i < limits.size(); ++i)
    if (limits[i] > 0) limits[i] *= targets[i] / scale.norms()[i];
  return std::make_unique<SiteRule>(SiteRule::Measure::largest, limits, targets);
}

}  // namespace

double SolveReport::largest_residual() const {
  double largest = 0;
  for (const Outcome& outcome : outcomes)
    if (outcome.residual > largest || std::isnan(outcome.residual)) largest = outcome.residual;
  return largest;
}

void SolveReport::append(const SolveReport& later) {
  outcomes.insert(outcomes.end(), later.outcomes.begin(), later.outcomes.end());
  iterations += later.iterations;
  seconds += later.seconds;
  setup_seconds += later.setup_seconds;
  work.flops += later.work.flops;
  work.applications += later.work.applications;
}

void SolveReport::require_converged() const {
  for (std::size_t i = 0; i < outcomes.size(); ++i)
    if (!outcomes[i].shortfall.empty())
      fail(Status::not_converged, "not converged: solution {} has the residual {:.2e} after {} iterations; {}",
           i, outcomes[i].residual, outcomes[i].iterations, outcomes[i].shortfall);
}

Reals Solver::targets_of(const SolverSettings& settings, const SourceScale& scale) {
  Reals targets = settings.tolerance * scale.norms();
  for (int i = 0; i < std::ssize(targets); ++i)
    targets[i] = std::max(targets[i], settings.absolute_tolerance * scale.factor(i));
  return targets;
}

Reals Solver::residual_as_returned(const Problem& problem, const SolverSettings& settings,
                                   const SourceScale& scale, FieldSpan r) {
  scale.undo(problem.x);
  if (settings.returned != Precision::f64) {
    const auto narrow = workspace_.borrow(problem.x.shape().in(settings.returned));
    copy(narrow, problem.x);
    copy(problem.x, narrow);
  }
  scale.apply(problem.x);
  return compute_residual(problem, r, workspace_);
}

std::valarray<bool> Solver::meet_local_rule(const Problem& problem, const SolverSettings& settings,
                                            const SourceScale& scale, FieldSpan r, Reals& norms,
                                            SolveState& state) {
  const Reals targets = targets_of(settings, scale);
  const std::unique_ptr<LocalRule> rule = local_rule(settings, scale, targets);
  // A source that has missed its target already is left as it is.
  const std::valarray<bool> has_met = norms <= targets;
  Reals earlier(HUGE_VAL, norms.size());
  for (int losses = 0;;) {
    LocalRule::Remainder left = rule->isolate_remainder(problem.x, r, norms);
    left.norms[!has_met] = 0;
    bool goes_on = false;
    bool gains = false;
    for (std::size_t i = 0; i < norms.size(); ++i) {
      if (left.norms[i] == 0 || state.iterations[i] >= settings.max_iterations) continue;
      goes_on = true;
      gains = gains || left.norms[i] < earlier[i] / 2;
      earlier[i] = std::min(earlier[i], left.norms[i]);
    }
    // A correction can lift a place that it omitted just above its limit, so a few rounds without progress are
    // allowed.
    constexpr int most_losses = 3;
    if (!goes_on || (!gains && ++losses == most_losses)) return left.norms != 0.0;
    correct(problem, settings, r, left.norms, left.allowed, state);
    norms = residual_as_returned(problem, settings, scale, r);
  }
}

std::vector<SolveReport::Outcome> Solver::complete(const Problem& problem, const SolverSettings& settings,
                                                   const SourceScale& scale, SolveState& state, Start start) {
  const Reals targets = targets_of(settings, scale);

  // Rounding can leave the true residual just above the one that the iteration reached, above all if x is
  // returned in a lower precision.
  constexpr int most_passes = 3;
  Reals aims = aim_of(settings) * targets;
  Reals residuals;
  std::optional<Workspace::Loan> r;
  const auto measure = [&] {
    residuals = residual_as_returned(problem, settings, scale, r.emplace(workspace_.borrow(problem.x.shape())));
  };
  if (start == Start::likely_done) measure();
  const bool is_done = r && (residuals <= targets).min();
  for (int pass = 0; pass < most_passes && !is_done; ++pass, aims /= 4) {
    r.reset();
    approach(problem, settings, aims, state);
    measure();
    bool worth_a_pass = false;
    for (std::size_t i = 0; i < targets.size(); ++i)
      worth_a_pass = worth_a_pass || (state.residuals[i] <= aims[i] && residuals[i] > targets[i] &&
                                      residuals[i] < 2 * targets[i]);
    if (!worth_a_pass) break;
  }
  std::valarray<bool> short_locally(false, targets.size());
  Reals by_site(targets.size());
  if (settings.stop != Stop::norm && r) {
    short_locally = meet_local_rule(problem, settings, scale, *r, residuals, state);
    if (settings.stop == Stop::sites) {
      compute_residual(problem, *r, workspace_);
      by_site = site_residuals(problem.x, *r);
    }
  }
  scale.undo(problem.x);

  std::vector<SolveReport::Outcome> outcomes;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    std::string shortfall;
    if (!(residuals[i] <= targets[i]) || short_locally[i]) {
      shortfall = "the solve has stalled: the matrix is singular, or the tolerance is below its rounding error";
      if (state.iterations[i] >= settings.max_iterations) shortfall = "max_iterations was reached";
      if (state.residuals[i] <= targets[i] && settings.returned != Precision::f64)
        shortfall = "an array of floats cannot hold a solution to this tolerance";
      if (residuals[i] <= targets[i])
        shortfall.insert(0, settings.stop == Stop::slices
                                ? "on some time slices it is too large against the solution, and "
                                : "on some sites it is too large, and ");
    }
    outcomes.push_back({state.iterations[i], scale.norms()[i] > 0 ? residuals[i] / scale.norms()[i] : 0,
                        shortfall, by_site[i]});
  }
  return outcomes;
}

bool Solver::bicgstab_wins(DiracOperator& dirac, SolverSettings settings) {
  const FieldShape shape = dirac.shape(Precision::f64, settings.sites(), 1);
  const auto x = workspace_.borrow(shape);
  const auto b = workspace_.borrow(shape);
  fill_gaussian(b, 0, RandomUse::start_vector, 1);
  const Reals target = 1e-6 * std::sqrt(norm2(b));
  // The two counts can be compared only if the iterations cost the same.
  settings.ssor = false;
  SolveState state{};
  for (const Method method : {Method::cg, Method::bicgstab}) {
    settings.method = method;
    state = {true, {0}, Reals(1)};
    zero(x);
    approach(posed(matrix_of(dirac, settings), settings).on(x, b), settings, target, state);
    // Both methods apply the matrix twice in an iteration, so BiCGStab is allowed as many iterations as CG
    // took.
    settings.max_iterations = state.iterations[0];
  }
  return state.residuals[0] <= target[0];
}

SolverSettings Solver::prepared(DiracOperator& dirac, const SolverSettings& asked, int sources) {
  // Low modes help only CG. Where BiCGStab converges, it is often faster than deflated CG, and nearly always
  // faster than finding the modes.
  const bool has_choice = !asked.method && !asked.is_normal() && dirac.default_method() == Method::bicgstab;
  // Finding a mode costs about one and a half solves. After this many solves for each mode, the search adds
  // only a tenth to the time already spent.
  constexpr std::int64_t solves_per_mode = 15;
  const bool can_wait = has_choice && solved_without_modes_ < solves_per_mode * asked.deflate;
  setup_seconds_ = 0;
  multigrid_has_failed_ = false;
  if (asked.method == Method::sap) require_sap(dirac);
  if (asked.method == Method::multigrid) {
    prepare_multigrid(dirac, asked, Choice::asked_for);
    return asked;
  }
  const Stopwatch preparing;
  SolverSettings settings = preparation_.prepare(
      dirac, asked, can_wait ? Preparation::Modes::only_if_at_hand : Preparation::Modes::now);
  if (has_choice && settings.low_modes != LowModes::none) {
    std::optional<bool>& wins = preparation_.bicgstab_wins();
    if (preparation_.has_modes() && !wins) wins = bicgstab_wins(dirac, settings);
    settings.bicgstab_first = wins.value_or(true);
    if (settings.bicgstab_first)
      dirac.lattice().log()(LogLevel::info, "BiCGStab comes first; the low modes serve CG if it stalls");
  }
  solved_without_modes_ = preparation_.has_modes() ? 0 : solved_without_modes_ + sources;
  if (settings.low_modes != LowModes::none) setup_seconds_ = preparing.seconds();
  return settings;
}

SolveReport Solver::solve(DiracOperator& dirac, const SolverSettings& asked, FieldSpan x, FieldView b) {
  const Stopwatch stopwatch;
  const int sources = b.shape().sources;
  const SourceScale scale(b, workspace_);
  if (asked.guess == Guess::given) {
    start_from_guess(x, scale);
  } else {
    zero(x);
  }
  SolveReport report;
  const SolverSettings settings = prepared(dirac, asked, sources);

  const Posed system = posed(matrix_of(dirac, settings, &report.work), settings);
  SolveState state{settings.guess == Guess::zero, std::vector<int>(sources), Reals(sources)};
  system.apply_sign(x);
  report.outcomes = complete(system.on(x, scale.b()), settings, scale, state);
  system.apply_sign(x);
  report.setup_seconds = setup_seconds_;
  for (const int iterations : state.iterations) report.iterations += iterations;
  report.seconds = stopwatch.seconds() - report.setup_seconds;
  return report;
}

}  // namespace ql
