// The part of the solver driver that chooses among methods and reductions, and goes from one to the next.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/stopwatch.hpp"
#include "solvers/absorbed_shift.hpp"
#include "solvers/krylov/krylov.hpp"
#include "solvers/multigrid/schur_smoother.hpp"
#include "solvers/solver.hpp"

namespace ql {
namespace {

struct Krylov {
  const char* name;
  decltype(&conjugate_gradient) run;
};
/// `methods` is indexed by Method, and `outer_methods` by OuterMethod.
constexpr std::array<Krylov, 5> methods{{{"CG", conjugate_gradient},
                                         {"BiCGStab", bicgstab},
                                         {"block CG", block_cg},
                                         {"multigrid", nullptr},
                                         {"SAP", nullptr}}};
constexpr std::array outer_methods{flexible_cg, block_cg, gcr};

/// An iteration with SSOR takes about as long as this many with the Schur operator.
constexpr double ssor_effort = 2;

Reals larger_of(Reals a, const Reals& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = std::max(a[i], b[i]);
  return a;
}

bool can_go_on(const SolveState& state, const Reals& targets, const SolverSettings& settings) {
  for (std::size_t i = 0; i < targets.size(); ++i)
    if (!(state.residuals[i] <= targets[i]) && state.iterations[i] < settings.max_iterations) return true;
  return false;
}

Reals true_residuals(const Problem& problem, Workspace& workspace) {
  return compute_residual(problem, workspace.borrow(problem.x.shape()), workspace);
}

/// For each source, keeps x if its residual is below that of `other`, and otherwise takes `other`. `norms`
/// holds the residuals of `other` on entry, and those of x on return.
void keep_better(FieldSpan x, const Reals& residuals, FieldView other, Reals& norms) {
  Complexes kept(norms.size());
  for (std::size_t i = 0; i < norms.size(); ++i) {
    if (!(residuals[i] < norms[i])) continue;
    kept[i] = 1;
    norms[i] = residuals[i];
  }
  FusedBlas().set(x, {{kept, x}, {Complex(1) - kept, other}}).run();
}

}  // namespace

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
    const std::vector<int> earlier = state.iterations;
    double effort = attempt.ssor ? ssor_effort : 1;
    if (attempt.method == Method::multigrid) {
      const auto cycle = preparation_.cycle(problem, attempt.precision, workspace_);
      const MultigridSettings& multigrid = preparation_.multigrid_settings();
      const bool is_direct = multigrid.outer == OuterMethod::gcr;
      effort = cycle_effort(multigrid.basis.block, multigrid.smoother.steps);
      // A multigrid iteration gains so much that recomputing the residual after every tenfold fall would be a
      // large part of the work. GCR usually needs two iterations for such a fall, and CG about twelve.
      outer_methods[static_cast<int>(multigrid.outer)](problem,
                                                       {.precision = Precision::f32,
                                                        .targets = targets,
                                                        .max_iterations = settings.max_iterations,
                                                        .impatient = false,
                                                        .fall = is_direct ? 1e-4 : 1e-2,
                                                        .preconditioner = cycle.get(),
                                                        .most_per_decade = is_direct ? 25 : 500},
                                                       state, workspace_);
    } else if (attempt.method == Method::sap) {
      const SapSettings& sap = settings.multigrid.sap;
      const auto cycles = sap_preconditioner({problem.matrix, false, workspace_}, sap, attempt.precision);
      gcr(problem,
          {.precision = Precision::f32,
           .targets = targets,
           .max_iterations = settings.max_iterations,
           .impatient = false,
           .fall = 1e-3,
           .preconditioner = cycles.get(),
           .most_per_decade = 25 + 2000 / (sap.cycles * sap.sweeps)},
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
      const bool yields = settings.yields_beyond && attempt.method == sequence.front().method;
      method.run(problem,
                 {.precision = attempt.precision,
                  .targets = targets,
                  .max_iterations = settings.max_iterations,
                  .impatient = impatient,
                  .least_between_updates = least_between_updates,
                  .ssor = attempt.ssor,
                  .yields_beyond = yields ? std::optional(*settings.yields_beyond / effort) : std::nullopt},
                 state, workspace_);
    }
    int most_iterations = 0;
    for (std::size_t i = 0; i < earlier.size(); ++i)
      most_iterations = std::max(most_iterations, state.iterations[i] - earlier[i]);
    state.effort += effort * most_iterations;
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
  schur.apply_sign(problem.x[kept]);
  iterate(schur.on(problem.x[kept], b), settings,
          magnified ? larger_of(targets, attainable * grown_norms) : targets, state);
  schur.apply_sign(problem.x[kept]);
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
  state.residuals = before;
  keep_better(x[kept], after, problem.x, state.residuals);
  copy(problem.x, x[kept]);
}

void Solver::iterate_without_ssor(const Problem& problem, const SolverSettings& settings, const Reals& targets,
                                  SolveState& state) {
  if (is_reduced({problem.matrix, problem.shift})) return iterate_even_odd(problem, settings, targets, state);
  iterate(problem, settings, targets, state);
}

void Solver::approach_by_krylov(const Problem& problem, const SolverSettings& settings, const Reals& targets,
                                SolveState& state) {
  const Log& log = problem.x.lattice().log();
  const std::vector<Fallback> with_ssor = ssor_sequence(problem, settings);
  if (with_ssor.empty()) return iterate_without_ssor(problem, settings, targets, state);
  if (!settings.ssor) {
    // A solve that still needs this many iterations gains more from SSOR than the change costs.
    SolverSettings at_first = settings;
    at_first.yields_beyond = 55;
    iterate_without_ssor(problem, at_first, targets, state);
    if (!std::exchange(state.has_yielded, false) || !can_go_on(state, targets, settings)) return;
    log(LogLevel::info, "the solve is long; going on with SSOR");
  }
  iterate_with_ssor(problem, with_ssor, settings, targets, state);
  if (state.has_yielded || !can_go_on(state, targets, settings)) return;
  log(LogLevel::info, "the solve has stalled; going on without SSOR");
  iterate_without_ssor(problem, settings, targets, state);
}

void Solver::iterate_in_two_solves(const Problem& problem, SolverSettings settings, const Reals& targets,
                                   SolveState& state) {
  const LinearOperator& matrix = problem.matrix;
  settings.system = matrix.sites() == Sites::all ? System::full : System::schur;
  const auto r = workspace_.borrow(problem.x.shape());
  const auto y = workspace_.borrow(r.shape());
  state.residuals = compute_residual(problem, r, workspace_);
  state.x_is_zero = false;
  while (can_go_on(state, targets, settings)) {
    // A^dagger multiplies what the second solve leaves. That is rough, and so grows by about as much as r does.
    const Reals images = std::sqrt(matrix.adjoint().apply(y, r, {.then = FusedBlas().dot(y, y)}).real(0));
    Reals allowed(targets.size());
    for (std::size_t i = 0; i < allowed.size(); ++i)
      if (images[i] > 0) allowed[i] = targets[i] / 3 * state.residuals[i] / images[i];
    zero(y);
    correct({matrix.adjoint(), {}, y, r}, settings, r, state.residuals, targets / 2.0, state);
    const auto before = workspace_.borrow(r.shape());
    copy(before, problem.x);
    correct({matrix, {}, problem.x, y}, settings, y, std::sqrt(norm2(y)), allowed, state);

    const Reals norms = compute_residual(problem, r, workspace_);
    const bool gains = (norms <= larger_of(targets, state.residuals / 2.0)).min();
    keep_better(problem.x, norms, before, state.residuals);
    if (!gains) return;
  }
}

void Solver::prepare_multigrid(DiracOperator& dirac, const SolverSettings& settings, Choice choice) {
  const Stopwatch preparing;
  try {
    preparation_.prepare(dirac, settings);
  } catch (const Error& error) {
    if (error.status() != Status::singular &&
        (choice == Choice::asked_for || error.status() != Status::out_of_memory))
      throw;
    preparation_.forget_multigrid();
    multigrid_has_failed_ = true;
    dirac.lattice().log()(LogLevel::info, "multigrid cannot be set up: {}", error.what());
  }
  setup_seconds_ += preparing.seconds();
}

void Solver::approach_by_multigrid(const Problem& problem, SolverSettings settings, const Reals& targets,
                                   SolveState& state) {
  if (problem.shift.value_or(0) != 0) {
    const AbsorbedShift absorbed(problem.matrix, *problem.shift);
    return approach_by_multigrid({problem.matrix, 0.0, problem.x, problem.b}, settings, targets, state);
  }
  if (!multigrid_has_failed_) {
    if (preparation_.takes_two_solves({problem.matrix, problem.shift}, settings)) {
      iterate_in_two_solves(problem, settings, targets, state);
    } else {
      iterate_without_ssor(problem, settings, targets, state);
    }
    if (!can_go_on(state, targets, settings)) return;
    problem.x.lattice().log()(LogLevel::info, "the solve has stalled; going on without {}",
                              methods[static_cast<int>(settings.method.value_or(Method::multigrid))].name);
    multigrid_has_failed_ = true;
  }
  settings.method.reset();
  approach_by_krylov(problem, settings, targets, state);
}

void Solver::approach(const Problem& problem, SolverSettings settings, const Reals& targets,
                      SolveState& state) {
  settings.yields_beyond.reset();
  if (settings.method == Method::multigrid || settings.method == Method::sap)
    return approach_by_multigrid(problem, settings, targets, state);
  if (multigrid_has_failed_ || !may_choose_multigrid(problem, settings))
    return approach_by_krylov(problem, settings, targets, state);

  // A guess is taken to be worth nothing, since its residual is not known yet.
  const Reals norms = state.effort == 0 ? Reals(std::sqrt(norm2(problem.b))) : state.residuals;
  MultigridLedger::Task task{problem, settings, decades_to_go(norms, targets)};
  const auto [break_even, expected] = ledger_.advise(task, preparation_);
  const Log& log = problem.x.lattice().log();
  const int sources = problem.x.shape().sources + settings.sources_waiting;
  if (expected > break_even) {
    log(LogLevel::info,
        "choosing multigrid: a Krylov method would take about {:.0f} iterations for each of {} sources, and "
        "multigrid pays above {:.0f}",
        expected, sources, break_even);
  } else {
    const double earlier = state.effort;
    settings.yields_beyond = break_even;
    approach_by_krylov(problem, settings, targets, state);
    const bool has_yielded = std::exchange(state.has_yielded, false) && can_go_on(state, targets, settings);
    if (!has_yielded) return ledger_.note_krylov(task, state.effort - earlier);
    ledger_.note_krylov(task, state.effort - earlier + break_even);
    log(LogLevel::info,
        "going on with multigrid: each of {} sources is expected to need more than {:.0f} further iterations",
        sources, break_even);
    task.decades = decades_to_go(state.residuals, targets);
    settings.yields_beyond.reset();
  }
  settings.method = Method::multigrid;
  prepare_multigrid(problem.matrix.dirac, settings, Choice::automatic);
  const double earlier = state.effort;
  approach_by_multigrid(problem, settings, targets, state);
  ledger_.note_multigrid(task, multigrid_has_failed_ ? HUGE_VAL : state.effort - earlier);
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
  state.effort += own.effort;
  FusedBlas().set(problem.x, {{1.0, problem.x}, {sizes, correction}}).run();
}

}  // namespace ql
