// Reliable updates, which let a Krylov method iterate in any precision and still reach a 64-bit residual.
//
// The method iterates on a correction to x and on the residual. Whenever the residual has fallen far enough,
// the correction is added to x, and the residual is recomputed in 64 bits and handed back with norm one. Only a
// recomputed residual counts as converged. The low-precision fields never depend on the size of the source.
// They are in the gauge in which the operator is fastest.
//
// Several sources are updated together, when their residuals have fallen far enough on average.
#pragma once

#include <cmath>
#include <vector>

#include "operators/iteration_gauge.hpp"
#include "solvers/krylov/problem.hpp"

namespace ql {

/// Which residual a method iterates.
enum class Equations {
  as_given,
  /// For conjugate gradient. A problem with a shift is normal already, and any other is solved by least
  /// squares, with the residual A^dagger (b - A x).
  normal,
  /// M_oo^-1 (b - A x), for iterating with the symmetric Schur operator where A is the asymmetric one.
  symmetric,
  /// The residual of the system of SsorParts, where A is M. The correction is in the unknown of that system.
  ssor,
};

class ReliableUpdates {
 public:
  enum class Sources {
    /// A source that seems to have met its target stops iterating until the next update.
    independent,
    /// All sources keep iterating until the next update.
    coupled,
  };

  /// Sets `r` to the first residual and `correction` to zero. Every function that touches fields is collective.
  ReliableUpdates(const Problem& problem, Equations equations, const Attempt& attempt, SolveState& state,
                  Workspace& workspace, FieldSpan correction, FieldSpan r,
                  Sources coupling = Sources::independent);

  /// Whether the next iteration may change this source's correction.
  bool active(int source) const { return sources_[source].active && !sources_[source].waits; }
  bool running() const;
  /// The sources that kernels may skip. They were already inactive in the last iteration, so they have no
  /// deferred updates left.
  abi::ConvergedSources converged() const { return converged_; }

  /// Counts an iteration that has left these squared residual norms, and returns whether an update is due.
  bool due_after_iteration(const Reals& r2);
  /// Asks for an update after this iteration, from which the source starts afresh.
  void report_breakdown(int source) { sources_[source].broke_down = active(source); }
  /// Notes an iteration that has met a vector r with Re r^dagger A r < 0.
  void report_negative_direction(int source) { ++sources_[source].negative_directions; }

  /// Makes a reliable update. Returns, for each source, the factor that brings the method's other vectors to
  /// the scale of the new residual. The factor is 0 if the source must discard those vectors.
  Reals update();
  /// Whether the factors from `update` tell any active source to discard its vectors and restart.
  bool must_restart(const Reals& rescale) const;

  /// Leaves in x the best solution that each source has had.
  void finish();

 private:
  struct Source {
    bool active = true, waits = false, broke_down = false;
    /// `scale` is the norm of the iterated residual at the last update. The other three are relative to
    /// `scale`: the present norm, the largest norm since that update, and the norm at which the target should
    /// be met.
    double scale = 0, now = 1, peak = 1, goal = 0;
    /// A milestone is a point at which the true residual has halved. These are the number of setbacks since the
    /// last milestone, and the residual and the iteration at that milestone.
    int setbacks = 0;
    double milestone = 0;
    int milestone_iteration = 0;
    int negative_directions = 0;
    /// The least that ln(now / goal) has been, and what that was when the number of iterations was last a power
    /// of two.
    double distance = HUGE_VAL, earlier_distance = 0;
    /// The iterated residual when it had last fallen tenfold, and the iteration at that time.
    double decade = HUGE_VAL;
    int decade_iteration = 0;
  };

  /// Whether the spectrum seems to surround zero, and there is a method to fall back on.
  bool is_indefinite(const Source& source) const;
  /// Whether the method should leave the rest of a source's solve to another. Call it after each iteration.
  bool should_yield(Source& source) const;
  /// Whether a source has exceeded Attempt::most_per_decade. Call it after each iteration.
  bool is_too_slow(Source& source) const;
  abi::ConvergedSources inactive() const;
  /// Recomputes the residual, hands it to the method, and returns the factors that `update` describes.
  Reals renew(bool first);
  /// Rounds a residual, times a factor for each source, into the method's field and gauge.
  void hand_over(FieldSpan residual, const Complexes& factors, FusedBlas& pending);
  /// Decides from its true residual whether a source stays active. Returns whether that residual is the best so
  /// far.
  bool judge(int source, double residual, bool first);

  const Problem& problem_;
  Equations equations_;
  Sources coupling_;
  const Attempt& attempt_;
  SolveState& state_;
  Workspace& workspace_;
  FieldSpan correction_, r_;
  IterationGauge gauge_;
  Workspace::Loan best_;
  std::vector<Source> sources_;
  abi::ConvergedSources converged_ = 0;
  int iterations_ = 0, last_update_ = 0;
  /// Whether the problem is too hard for the precision, or for the method.
  bool outgrown_ = false;
};

}  // namespace ql
