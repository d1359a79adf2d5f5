// The solver driver. It solves a named system to a tolerance on the true residual, and reports what it reached.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solvers/fallbacks.hpp"
#include "solvers/multigrid_ledger.hpp"
#include "solvers/preparation.hpp"
#include "solvers/source_scale.hpp"

namespace ql {

struct SolveReport {
  /// The result for one source or one shift.
  struct Outcome {
    int iterations;
    /// The norm of the true residual, relative to |b|.
    double residual;
    /// Why the tolerance was missed; empty if it was met.
    std::string shortfall;
    /// What Stop::sites limits. It is measured only under that rule.
    double site_residual = 0;
  };

  std::vector<Outcome> outcomes;
  std::int64_t iterations = 0;
  /// `seconds` excludes the time spent on a multigrid set-up or on low modes, which is `setup_seconds`.
  double seconds = 0, setup_seconds = 0;
  /// The work of the operator's applications alone, excluding those for a set-up or for low modes.
  Tally work;

  double largest_residual() const;
  double gflops() const { return seconds > 0 ? work.flops / seconds / 1e9 : 0; }
  void append(const SolveReport& later);
  /// Fails with Status::not_converged if any source or shift missed its tolerance.
  void require_converged() const;
};

/// Holds the memory that solves need, any multigrid set-up or low modes, and the counts that decide whether
/// they pay. Nothing else passes from one solve to the next. Everything here is collective.
class Solver {
 public:
  explicit Solver(Lattice& lattice) : workspace_(lattice) {}

  /// Solves for all sources at once. x and b must be distinct 64-bit fields. A solve that misses its tolerance
  /// leaves the best solution in x, and says so in the report.
  SolveReport solve(DiracOperator& dirac, const SolverSettings& settings, FieldSpan x, FieldView b);

  struct Shift {
    double shift, tolerance;
    FieldSpan x;
  };
  /// Solves (A^dagger A + shift) x = b for one source. Multigrid may finish the lightest shifts. A shift with
  /// the tolerance 0 meets the least of the other tolerances, and is iterated for as long as any other shift
  /// is.
  SolveReport solve_shifts(DiracOperator& dirac, const SolverSettings& settings, std::span<const Shift> shifts,
                           FieldView b);

  /// Frees a multigrid set-up, and forgets whether it paid. Later solves are then as those of a new solver.
  void forget_multigrid() {
    preparation_.forget_multigrid();
    ledger_ = {};
  }

  Workspace& workspace() { return workspace_; }
  Preparation& preparation() { return preparation_; }

 private:
  /// The norm that the residual of each scaled source must reach.
  static Reals targets_of(const SolverSettings& settings, const SourceScale& scale);
  /// The share of its target at which an iteration aims. The largest entry of a residual stands out more than
  /// that of its source, and a few more iterations cost less than a correction.
  static double aim_of(const SolverSettings& settings) { return settings.stop == Stop::largest ? 0.3 : 1; }
  /// Brings the preparation up to date, and completes the settings from it.
  SolverSettings prepared(DiracOperator& dirac, const SolverSettings& asked, int sources);
  enum class Choice { asked_for, automatic };
  /// A singular set-up is no error, and neither is a lack of memory for one that nobody has asked for.
  void prepare_multigrid(DiracOperator& dirac, const SolverSettings& settings, Choice choice);
  /// Solves for a noise source by deflated CG and by BiCGStab, and compares their counts of iterations.
  bool bicgstab_wins(DiracOperator& dirac, SolverSettings settings);

  /// Tries one method and precision after another.
  void run_with_fallbacks(const Problem& problem, const std::vector<Fallback>& sequence,
                          const SolverSettings& settings, const Reals& targets, SolveState& state);
  void iterate(const Problem& problem, const SolverSettings& settings, const Reals& targets, SolveState& state);
  void iterate_even_odd(const Problem& problem, const SolverSettings& settings, const Reals& targets,
                        SolveState& state);
  void iterate_with_ssor(const Problem& problem, const std::vector<Fallback>& sequence,
                         const SolverSettings& settings, const Reals& targets, SolveState& state);
  /// Calls iterate_even_odd if the problem can be reduced to one parity, and otherwise iterate.
  void iterate_without_ssor(const Problem& problem, const SolverSettings& settings, const Reals& targets,
                            SolveState& state);
  /// Solves A^dagger A x = b with A^dagger and then with A, and repeats that on the residual while it gains.
  void iterate_in_two_solves(const Problem& problem, SolverSettings settings, const Reals& targets,
                             SolveState& state);
  /// Where SSOR applies, it takes over from iterate_without_ssor, and hands back if it stalls.
  void approach_by_krylov(const Problem& problem, const SolverSettings& settings, const Reals& targets,
                          SolveState& state);
  /// Goes on with a Krylov method if multigrid stalls, or could not be set up. It also serves SAP, which is
  /// multigrid without a coarse grid.
  void approach_by_multigrid(const Problem& problem, SolverSettings settings, const Reals& targets,
                             SolveState& state);
  /// Chooses between those two.
  void approach(const Problem& problem, SolverSettings settings, const Reals& targets, SolveState& state);
  /// Solves for r, which is all or part of the residual of x, and adds the solution to x. `norms` holds the
  /// norms of r, and `allowed` the norms that may remain. Overwrites r.
  void correct(const Problem& problem, const SolverSettings& settings, FieldSpan r, const Reals& norms,
               const Reals& allowed, SolveState& state);

  /// Rounds x as the caller will get it, and sets r to its true residual. Returns the norms of r.
  Reals residual_as_returned(const Problem& problem, const SolverSettings& settings, const SourceScale& scale,
                             FieldSpan r);
  /// Improves a solution that has met its targets until it also meets the local rule. It keeps
  /// `norms` up to date, and uses up the residual r. Returns which sources still miss the rule.
  std::valarray<bool> meet_local_rule(const Problem& problem, const SolverSettings& settings,
                                      const SourceScale& scale, FieldSpan r, Reals& norms, SolveState& state);
  enum class Start { open, likely_done };
  /// Solves a problem with a scaled source, starting from its x. It leaves x unscaled and rounded, as the
  /// caller gets it.
  std::vector<SolveReport::Outcome> complete(const Problem& problem, const SolverSettings& settings,
                                             const SourceScale& scale, SolveState& state,
                                             Start start = Start::open);

  Workspace workspace_;
  Preparation preparation_;
  MultigridLedger ledger_;
  /// Whether multigrid has stalled in the present solve, or could not be set up for it.
  bool multigrid_has_failed_ = false;
  /// The time that the present solve has spent on its preparation.
  double setup_seconds_ = 0;
  std::int64_t solved_without_modes_ = 0;
};

}  // namespace ql
