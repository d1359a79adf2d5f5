// The account by which method=auto decides whether multigrid pays.
//
// All costs are counts, in the unit of SolveState::effort, so every rank and every run decides alike. The price
// of preparing multigrid is shared among the sources that are known to be coming. Where the caller brings its
// sources one by one, the ledger sums up what multigrid would have saved so far, and counts that against the
// price. The total effort is then at most about twice what it would have been with foresight.
#pragma once

#include <array>
#include <cmath>
#include <map>

#include "solvers/preparation.hpp"

namespace ql {

/// Whether method=auto may turn to multigrid for this problem. Collective.
bool may_choose_multigrid(const Problem& problem, const SolverSettings& settings);

/// The effort of one iteration of multigrid with these settings.
double cycle_effort(const Coord& block, int smoothing_steps);

/// Everything here is collective.
class MultigridLedger {
 public:
  /// One solve, for which may_choose_multigrid holds.
  struct Task {
    const Problem& problem;
    const SolverSettings& settings;
    /// The orders of magnitude by which the residual must fall.
    double decades;
  };

  struct Advice {
    /// Multigrid pays if a Krylov method would need more effort than this for each source. It is infinite if
    /// multigrid is known not to pay.
    double break_even = HUGE_VAL;
    /// What an earlier solve for such quarks leads one to expect of the Krylov method, or zero.
    double expected = 0;
  };
  Advice advise(const Task& task, Preparation& preparation);

  /// These note the effort that a method has needed for each source. If the Krylov method has yielded, that
  /// includes the break-even effort, which it would have exceeded. If multigrid has stalled, it is infinite.
  void note_krylov(const Task& task, double effort);
  void note_multigrid(const Task& task, double effort);

  /// The effort for each source above which a Krylov method loses to a multigrid that is at hand.
  double par(const Task& task);
  /// What preparing multigrid adds to that, for each source that will share it.
  double shared_price(const Task& task, Preparation& preparation);
  /// Notes that a multigrid at hand would have saved this effort.
  void note_missed_saving(const Task& task, double effort);

 private:
  /// The effort for each decade.
  struct Record {
    double krylov = 0, multigrid = 0;
  };
  Record& record_of(const Task& task);
  /// What `par` is before any solve has shown what multigrid costs.
  static double usual_par(const Task& task);
  /// The price of preparing multigrid for the present links.
  double price(const Task& task, Preparation& preparation);

  /// The key holds the diagonal term and the twisted mass in units of the hopping term, and whether the system
  /// is a normal one.
  std::map<std::array<double, 3>, Record> records_;
  /// What multigrid would have saved since it was last used, and the checksum of the links when that was noted.
  double credit_ = 0;
  std::int64_t credited_links_ = 0;
  /// Whether new links have turned out to be unrelated to the ones before, as in a run of measurements.
  bool links_jump_ = false;
};

}  // namespace ql
