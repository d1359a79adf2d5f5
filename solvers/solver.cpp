#include "solvers/solver.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/stopwatch.hpp"
#include "lattice/field/random.hpp"
#include "solvers/krylov/krylov.hpp"
#include "solvers/krylov/multishift_cg.hpp"
#include "solvers/slice_rule.hpp"

namespace ql {
namespace {

struct Krylov {
  const char* name;
  decltype(&conjugate_gradient) run;
};
/// `methods` is indexed by Method, and `outer_methods` by OuterMethod.
constexpr std::array<Krylov, 4> methods{
    {{"CG", conjugate_gradient}, {"BiCGStab", bicgstab}, {"block CG", block_cg}, {"multigrid", nullptr}}};
constexpr std::array outer_methods{flexible_cg, block_cg, gcr};

Problem problem_of(const Posed& system, FieldSpan x, FieldView b) {
  return {system.matrix, system.shift, x, b};
}

/// The solution for minus a matrix is minus the solution for that matrix.
void negate_if(bool negated, FieldSpan x) {
  if (negated) FusedBlas().set(x, {{-1.0, x}}).run();
}

Reals larger_of(Reals a, const Reals& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = std::max(a[i], b[i]);
  return a;
}

Reals targets_of(const SolverSettings& settings, const SourceScale& scale) {
  Reals targets = settings.tolerance * scale.norms();
  for (int i = 0; i < std::ssize(targets); ++i)
    targets[i] = std::max(targets[i], settings.absolute_tolerance * scale.factor(i));
  return targets;
}

bool can_go_on(const SolveState& state, const Reals& targets, const SolverSettings& settings) {
  for (std::size_t i = 0; i < targets.size(); ++i)
    if (!(state.residuals[i] <= targets[i]) && state.iterations[i] < settings.max_iterations) return true;
  return false;
}

Reals true_residuals(const Problem& problem, Workspace& workspace) {
  return compute_residual(problem, workspace.borrow(problem.x.shape()), workspace);
}

void start_from_guess(FieldSpan x, const SourceScale& scale) {
  // A zero source gives zero, whatever the guess.
  Complexes kept(x.shape().sources);
  for (int i = 0; i < x.shape().sources; ++i) kept[i] = scale.norms()[i] > 0 ? scale.factor(i) : 0;
  if (!std::isfinite(FusedBlas().set(x, {{kept, x}}).dot(x, x).run().real(0).sum()))
    refuse("the guess holds numbers that are not finite, or is out of all proportion to the source");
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

void Solver::iterate(const Problem& problem, const SolverSettings& settings, const Reals& targets,
                     SolveState& state) {
  const LinearOperator& matrix = problem.matrix;
  if (!is_right_preconditioned({matrix, problem.shift}, settings))
    return run_with_fallbacks(problem, fallback_sequence(problem, settings), settings, targets, state);
  // A change of the unknown leaves every residual as it is.
  Problem right_preconditioned = problem;
  right_preconditioned.matrix.kind = SchurOperator{matrix.sites(), SchurForm::right_preconditioned};
  matrix.dirac.even_odd().to_preconditioned_unknown(problem.x);
  run_with_fallbacks(right_preconditioned, fallback_sequence(right_preconditioned, settings), settings, targets,
                     state);
  matrix.dirac.even_odd().from_preconditioned_unknown(problem.x);
}

void Solver::run_with_fallbacks(const Problem& problem, const std::vector<Fallback>& sequence,
                                const SolverSettings& settings, const Reals& targets, SolveState& state) {
  for (const Fallback& attempt : sequence) {
    const Krylov& method = methods[static_cast<int>(attempt.method)];
    if (&attempt != &sequence.front())
      problem.x.lattice().log()(LogLevel::info, "the solve has stalled; going on with {} in {} bits",
                                method.name, bits(attempt.precision));
    if (settings.low_modes != LowModes::none && attempt.method != Method::bicgstab) {
      if (!preparation_.has_modes()) {
        const Stopwatch finding;
        preparation_.prepare(problem.matrix.dirac, settings);
        preparation_.bicgstab_wins() = false;
        setup_seconds_ += finding.seconds();
      }
      preparation_.improve(problem, workspace_);
      state.x_is_zero = false;
    }
    if (attempt.method == Method::multigrid) {
      // A multigrid iteration gains so much that recomputing the residual after every tenfold fall would be a
      // large part of the work.
      constexpr double fall = 1e-4;
      const auto cycle = preparation_.cycle(problem, attempt.precision, workspace_);
      const OuterMethod outer = preparation_.outer();
      outer_methods[static_cast<int>(outer)](
          problem,
          {Precision::f32, targets, settings.max_iterations, outer == OuterMethod::gcr, fall, cycle.get()},
          state, workspace_);
    } else {
      // Conjugate gradient cannot fail in exact arithmetic, so it may continue through a plateau, except in 16
      // bits.
      const bool impatient = (attempt.method == Method::bicgstab || attempt.precision == Precision::i16) &&
                             (attempt.ssor || &attempt != &sequence.back());
      // A reliable update costs about two iterations. A residual that falls tenfold in fewer than these belongs
      // to a well-conditioned matrix, and drifts little from the true one.
      // Block CG does not wait, because its iterations can then grow threefold if some sources are dependent.
      const int least_between_updates = attempt.method == Method::block_cg ? 0 : 24;
      // A solve that still needs this many iterations gains more from SSOR than the change costs.
      constexpr int repays_ssor = 55;
      const bool yields = settings.yields_to_ssor && &attempt == &sequence.front();
      method.run(problem,
                 {.precision = attempt.precision,
                  .targets = targets,
                  .max_iterations = settings.max_iterations,
                  .impatient = impatient,
                  .least_between_updates = least_between_updates,
                  .ssor = attempt.ssor,
                  .yields_beyond = yields ? std::optional(repays_ssor) : std::nullopt},
                 state, workspace_);
    }
    if (state.has_yielded || !can_go_on(state, targets, settings)) return;
  }
}

void Solver::iterate_even_odd(const Problem& problem, const SolverSettings& settings, const Reals& targets,
                              SolveState& state) {
  // Save the initial guess. Only one parity of it is used below, so a solve that misses its target can end with
  // a larger residual than the guess had.
  std::optional<Workspace::Loan> start;
  if (!state.x_is_zero) {
    state.residuals = true_residuals(problem, workspace_);
    if (!can_go_on(state, targets, settings)) return;
    copy(start.emplace(workspace_.borrow(problem.x.shape())), problem.x);
  }
  const Reals guess_residuals = state.residuals;

  const Sites kept = settings.schur.parity;
  const LinearOperator& full = problem.matrix;
  const auto b = workspace_.borrow(problem.b.shape().on(kept));
  full.dirac.even_odd().eliminate(b, problem.b, full.dagger);
  // A small diagonal term makes the Schur source far larger than the given one, and magnifies the rounding
  // error on the other parity by as much. The full residual then needs a correction.
  constexpr double harmless_growth = 30;
  constexpr double attainable = 1e-14;
  const Reals source_norms = std::sqrt(norm2(problem.b));
  const Reals grown_norms = std::sqrt(norm2(b));
  const bool magnified = (grown_norms > harmless_growth * source_norms).max();

  // With the other parity solved exactly, the residual of the asymmetric Schur system is that of the full one.
  const Posed schur = reduced({full, {}}, settings);
  negate_if(schur.negated, problem.x[kept]);
  iterate(problem_of(schur, problem.x[kept], b), settings,
          magnified ? larger_of(targets, attainable * grown_norms) : targets, state);
  negate_if(schur.negated, problem.x[kept]);
  full.dirac.even_odd().back_substitute(problem.x, kept, problem.b, full.dagger);
  if (magnified && !state.has_yielded) {
    const auto r = workspace_.borrow(problem.x.shape());
    state.residuals = compute_residual(problem, r, workspace_);
    if (can_go_on(state, targets, settings) && (state.residuals <= source_norms / 10.0).min()) {
      correct(problem, settings, r, state.residuals, targets / 2.0, state);
      state.residuals = compute_residual(problem, r, workspace_);
    }
  }
  if ((state.residuals <= targets).min()) return;

  const Reals& before = start ? guess_residuals : source_norms;
  Complexes improved(before.size());
  for (std::size_t i = 0; i < before.size(); ++i) improved[i] = state.residuals[i] < before[i] ? 1 : 0;
  FusedBlas restore;
  restore.set(problem.x, {{improved, problem.x}});
  if (start) restore.set(problem.x, {{1.0, problem.x}, {Complex(1) - improved, *start}});
  restore.run();
}

void Solver::iterate_with_ssor(const Problem& problem, const std::vector<Fallback>& sequence,
                               const SolverSettings& settings, const Reals& targets, SolveState& state) {
  const LinearOperator& matrix = problem.matrix;
  const Sites kept = matrix.sites();
  if (kept == Sites::all) return run_with_fallbacks(problem, sequence, settings, targets, state);

  // The solution of a Schur system is one parity of that of M, for a source that is zero on the other parity.
  const auto x = workspace_.borrow(problem.x.shape().on(Sites::all));
  const auto b = workspace_.borrow(x.shape());
  zero(b[opposite(kept)]);
  copy(b[kept], problem.b);
  copy(x[kept], problem.x);
  if (state.x_is_zero) {
    zero(x[opposite(kept)]);
  } else {
    matrix.dirac.even_odd().back_substitute(x, kept, b, matrix.dagger);
  }
  const Reals before =
      state.x_is_zero ? Reals(std::sqrt(norm2(problem.b))) : true_residuals(problem, workspace_);
  // The residual on the other parity enters that of the Schur system through a hopping term.
  constexpr double share_of_target = 0.6;
  run_with_fallbacks({{matrix.dirac, FullOperator{}, matrix.dagger, matrix.tally}, {}, x, b}, sequence,
                     settings, share_of_target * targets, state);
  const Reals after = true_residuals({matrix, {}, x[kept], problem.b}, workspace_);
  Complexes improved(before.size());
  for (std::size_t i = 0; i < before.size(); ++i) {
    improved[i] = after[i] < before[i] ? 1 : 0;
    state.residuals[i] = after[i] < before[i] ? after[i] : before[i];
  }
  FusedBlas().set(problem.x, {{improved, x[kept]}, {Complex(1) - improved, problem.x}}).run();
}

void Solver::approach(const Problem& problem, SolverSettings settings, const Reals& targets,
                      SolveState& state) {
  const Log& log = problem.x.lattice().log();
  const auto iterate_without_ssor = [&] {
    if (is_reduced({problem.matrix, problem.shift})) return iterate_even_odd(problem, settings, targets, state);
    iterate(problem, settings, targets, state);
  };
  const std::vector<Fallback> with_ssor = ssor_sequence(problem, settings);
  settings.yields_to_ssor = !with_ssor.empty() && !settings.ssor;
  if (with_ssor.empty() || settings.yields_to_ssor) {
    iterate_without_ssor();
    if (!std::exchange(state.has_yielded, false) || !can_go_on(state, targets, settings)) return;
    log(LogLevel::info, "the solve is long; going on with SSOR");
    settings.yields_to_ssor = false;
  }
  iterate_with_ssor(problem, with_ssor, settings, targets, state);
  if (!can_go_on(state, targets, settings)) return;
  log(LogLevel::info, "the solve has stalled; going on without SSOR");
  iterate_without_ssor();
}

void Solver::correct(const Problem& problem, const SolverSettings& settings, FieldSpan r, const Reals& norms,
                     const Reals& allowed, SolveState& state) {
  // One correction is never asked to lower its residual by more than this factor, which any solvable matrix
  // allows.
  constexpr double most_gain = 1e-10;
  const std::size_t sources = norms.size();
  Complexes sizes(sources);
  Complexes inverses(sources);
  Reals targets(sources);
  for (std::size_t i = 0; i < sources; ++i) {
    if (!(norms[i] > allowed[i])) continue;
    sizes[i] = norms[i];
    inverses[i] = 1 / norms[i];
    targets[i] = std::max(allowed[i] / norms[i], most_gain);
  }
  const auto correction = workspace_.borrow(r.shape());
  FusedBlas().set(r, {{inverses, r}}).set(correction, {}).run();
  SolveState own{true, state.iterations, Reals(sources)};
  approach({problem.matrix, problem.shift, correction, r}, settings, targets, own);
  state.iterations = own.iterations;
  FusedBlas().set(problem.x, {{1.0, problem.x}, {sizes, correction}}).run();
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

std::valarray<bool> Solver::meet_slices(const Problem& problem, const SolverSettings& settings,
                                        const SourceScale& scale, FieldSpan r, Reals& norms,
                                        SolveState& state) {
  const Reals targets = targets_of(settings, scale);
  const SliceRule rule(settings.slice_slack.value_or(1), scale.norms(), targets);
  // A source that has missed its target already is left as it is.
  const std::valarray<bool> has_met = norms <= targets;
  Reals earlier(HUGE_VAL, norms.size());
  for (int losses = 0;;) {
    SliceRule::Remainder left = rule.isolate_remainder(problem.x, r, norms);
    left.norms[!has_met] = 0;
    bool goes_on = false;
    bool gains = false;
    for (std::size_t i = 0; i < norms.size(); ++i) {
      if (left.norms[i] == 0 || state.iterations[i] >= settings.max_iterations) continue;
      goes_on = true;
      gains = gains || left.norms[i] < earlier[i] / 2;
      earlier[i] = std::min(earlier[i], left.norms[i]);
    }
    // A correction can lift a slice that it omitted just above its limit, so a few rounds without progress are
    // allowed.
    constexpr int most_losses = 3;
    if (!goes_on || (!gains && ++losses == most_losses)) return left.norms != 0.0;
    correct(problem, settings, r, left.norms, left.allowed, state);
    norms = residual_as_returned(problem, settings, scale, r);
  }
}

std::vector<SolveReport::Outcome> Solver::complete(const Problem& problem, const SolverSettings& settings,
                                                   const SourceScale& scale, SolveState& state) {
  const Reals targets = targets_of(settings, scale);

  // Rounding can leave the true residual just above the one that the iteration reached, above all if x is
  // returned in a lower precision.
  constexpr int most_passes = 3;
  Reals aims = targets;
  Reals residuals;
  std::optional<Workspace::Loan> r;
  for (int pass = 0; pass < most_passes; ++pass, aims /= 4) {
    r.reset();
    approach(problem, settings, aims, state);
    residuals = residual_as_returned(problem, settings, scale, r.emplace(workspace_.borrow(problem.x.shape())));
    bool worth_a_pass = false;
    for (std::size_t i = 0; i < targets.size(); ++i)
      worth_a_pass = worth_a_pass || (state.residuals[i] <= aims[i] && residuals[i] > targets[i] &&
                                      residuals[i] < 2 * targets[i]);
    if (!worth_a_pass) break;
  }
  const std::valarray<bool> short_on_slices = settings.slice_slack && r
                                                  ? meet_slices(problem, settings, scale, *r, residuals, state)
                                                  : std::valarray<bool>(false, targets.size());
  scale.undo(problem.x);

  std::vector<SolveReport::Outcome> outcomes;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    std::string shortfall;
    if (!(residuals[i] <= targets[i]) || short_on_slices[i]) {
      shortfall = "the solve has stalled: the matrix is singular, or the tolerance is below its rounding error";
      if (state.iterations[i] >= settings.max_iterations) shortfall = "max_iterations was reached";
      if (state.residuals[i] <= targets[i] && settings.returned != Precision::f64)
        shortfall = "an array of floats cannot hold a solution to this tolerance";
      if (residuals[i] <= targets[i])
        shortfall.insert(0, "on some time slices it is too large against the solution, and ");
    }
    outcomes.push_back(
        {state.iterations[i], scale.norms()[i] > 0 ? residuals[i] / scale.norms()[i] : 0, shortfall});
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
    approach(problem_of(posed(matrix_of(dirac, settings), settings), x, b), settings, target, state);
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
  setup_seconds_ = settings.is_prepared() ? preparing.seconds() : 0;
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
  negate_if(system.negated, x);
  report.outcomes = complete(problem_of(system, x, scale.b()), settings, scale, state);
  negate_if(system.negated, x);
  report.setup_seconds = setup_seconds_;
  for (const int iterations : state.iterations) report.iterations += iterations;
  report.seconds = stopwatch.seconds() - report.setup_seconds;
  return report;
}

SolveReport Solver::solve_shifts(DiracOperator& dirac, const SolverSettings& settings,
                                 std::span<const Shift> shifts, FieldView b) {
  const Stopwatch stopwatch;
  const SourceScale scale(b, workspace_);
  SolveReport report;
  const auto [matrix, base] = square_of(matrix_of(dirac, settings, &report.work), settings);
  const auto settings_of = [&](const Shift& shift) {
    SolverSettings own = settings;
    own.tolerance = shift.tolerance;
    own.method = Method::cg;
    return own;
  };

  std::vector<ShiftedSystem> systems;
  for (const Shift& shift : shifts)
    systems.push_back({base + shift.shift, targets_of(settings_of(shift), scale)[0], shift.x});
  multishift_cg(matrix, systems, scale.b(), settings.precision, settings.max_iterations, workspace_);
  report.iterations = std::ranges::max(systems, {}, &ShiftedSystem::iterations).iterations;

  // Each shift's true residual is checked, and a shift that misses its target is finished separately.
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    SolveState state{false, {systems[i].iterations}, Reals(1)};
    report.outcomes.push_back(
        complete({matrix, systems[i].shift, shifts[i].x, scale.b()}, settings_of(shifts[i]), scale, state)[0]);
    report.iterations += state.iterations[0] - systems[i].iterations;
  }
  report.seconds = stopwatch.seconds();
  return report;
}

}  // namespace ql
