// The part of the solver driver that divides shifted systems between multi-shift CG and multigrid.
//
// Multi-shift CG begins with all shifts, and the heavy ones converge first. It stops when multigrid can finish
// the remaining shifts, one by one, for less effort than any plan that goes on with CG.
#include <algorithm>

#include "base/stopwatch.hpp"
#include "solvers/absorbed_shift.hpp"
#include "solvers/krylov/multishift_cg.hpp"
#include "solvers/solver.hpp"

namespace ql {
namespace {

/// For each shift, multigrid must invert the diagonal terms of the fine and of the coarse operator again.
constexpr double effort_of_new_shift = 60;

/// The rule by which multi-shift CG gives up its last shifts.
class Division {
 public:
  Division(const Problem& unshifted, const SolverSettings& settings, MultigridLedger& ledger,
           Preparation& preparation)
      : task_{unshifted, settings, 1},
        ledger_(ledger),
        preparation_(preparation),
        per_decade_(ledger.par(task_)) {}

  bool operator()(std::span<const ShiftOutlook> outlooks) {
    // This is the effort if multigrid takes the shifts so far, and CG goes on until the others have converged.
    double multigrid = 0;
    double best_with_some = HUGE_VAL;
    for (const ShiftOutlook& outlook : outlooks) {
      if (multigrid > 0) best_with_some = std::min(best_with_some, multigrid + outlook.effort);
      multigrid += effort_of_new_shift + per_decade_ * outlook.decades;
    }
    if (multigrid > best_with_some) return false;
    if (task_.settings.method == Method::multigrid) return true;
    const double saving = outlooks.front().effort - multigrid;
    if (!(saving > 0)) return false;
    // A look at new links has a cost, so it waits until multigrid has a chance.
    if (!price_) price_ = ledger_.shared_price(task_, preparation_);
    missed_ = std::max(missed_, saving);
    return saving > *price_;
  }

  /// These two tell the ledger how the solve has ended. The effort of a shift says little about other solves,
  /// so only a stall is recorded.
  void note_krylov() { ledger_.note_missed_saving(task_, missed_); }
  void note_multigrid(bool has_failed) {
    ledger_.note_multigrid({task_.problem, task_.settings, 0}, has_failed ? HUGE_VAL : 0);
  }

 private:
  MultigridLedger::Task task_;
  MultigridLedger& ledger_;
  Preparation& preparation_;
  double per_decade_;
  std::optional<double> price_;
  double missed_ = 0;
};

}  // namespace

SolveReport Solver::solve_shifts(DiracOperator& dirac, const SolverSettings& settings,
                                 std::span<const Shift> shifts, FieldView b) {
  const Stopwatch stopwatch;
  setup_seconds_ = 0;
  multigrid_has_failed_ = false;
  const SourceScale scale(b, workspace_);
  SolveReport report;
  const auto [matrix, base] = square_of(matrix_of(dirac, settings, &report.work), settings);
  SolverSettings own = settings;
  std::vector<ShiftedSystem> systems;
  double least_given = 0;
  for (const Shift& shift : shifts)
    if (shift.tolerance > 0 && (least_given == 0 || shift.tolerance < least_given))
      least_given = shift.tolerance;
  const auto tolerance_of = [&](const Shift& shift) {
    return shift.tolerance > 0 ? shift.tolerance : least_given;
  };
  for (const Shift& shift : shifts) {
    own.tolerance = tolerance_of(shift);
    systems.push_back(
        {base + shift.shift, aim_of(own) * targets_of(own, scale)[0], shift.x, shift.tolerance == 0});
  }

  const Problem unshifted{matrix, 0.0, shifts.front().x, scale.b()};
  const bool is_asked_for = settings.method == Method::multigrid;
  std::optional<Division> division;
  if (AbsorbedShift::is_possible(matrix) && preparation_.takes_two_solves({matrix, 0.0}, settings) &&
      (is_asked_for || may_choose_multigrid(unshifted, settings)))
    division.emplace(unshifted, settings, ledger_, preparation_);
  const auto stops = [&](std::span<const ShiftOutlook> outlooks) { return division && (*division)(outlooks); };
  // Without a rule, multi-shift CG makes no forecasts.
  multishift_cg(matrix, systems, scale.b(), settings.precision, settings.max_iterations, workspace_,
                division ? std::optional<ShiftRule>(stops) : std::nullopt);
  report.iterations = std::ranges::max(systems, {}, &ShiftedSystem::iterations).iterations;

  const auto left = std::ranges::count(systems, true, &ShiftedSystem::is_left);
  if (left > 0) {
    dirac.lattice().log()(LogLevel::info,
                          "going on with multigrid for the lightest {} of {} shifts, after {} iterations", left,
                          systems.size(), report.iterations);
    own.method = Method::multigrid;
    prepare_multigrid(dirac, own, is_asked_for ? Choice::asked_for : Choice::automatic);
  }
  // Each shift's true residual is checked, and a shift that misses its target is finished separately.
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    own.tolerance = tolerance_of(shifts[i]);
    own.method = systems[i].is_left ? Method::multigrid : Method::cg;
    SolveState state{false, {systems[i].iterations}, Reals(1)};
    report.outcomes.push_back(
        complete({matrix, systems[i].shift, shifts[i].x, scale.b()}, own, scale, state, Start::likely_done)[0]);
    report.iterations += state.iterations[0] - systems[i].iterations;
  }
  if (division && left > 0) division->note_multigrid(multigrid_has_failed_);
  if (division && left == 0) division->note_krylov();
  report.setup_seconds = setup_seconds_;
  report.seconds = stopwatch.seconds() - setup_seconds_;
  return report;
}

}  // namespace ql
