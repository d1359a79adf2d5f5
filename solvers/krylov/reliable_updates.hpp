// Reliable updates, which let a Krylov method iterate in any precision and still reach a 64-bit residual.
//
// The method works on a correction to x and on its residual. Whenever that has fallen far enough, the
// correction is added to x, and the residual is recomputed in 64 bits and handed back with norm one. Only a
// recomputed residual counts as converged, and the size of the source never reaches the narrow fields.
//
// Several sources are updated together, when they have fallen so far on average.
#pragma once

#include <vector>

#include "solvers/krylov/problem.hpp"

namespace ql {

class ReliableUpdates {
 public:
  /// Which residual the method iterates.
  enum class Equations {
    as_given,
    /// A^dagger (b - A x), for conjugate gradient on a matrix that is not Hermitian.
    least_squares,
    /// M_oo^-1 (b - A x), for iterating with the symmetric Schur operator where A is the asymmetric one.
    symmetric,
  };

  enum class Sources {
    /// One that seems to have met its target waits, idle, for the next update.
    independent,
    /// All go on until the next update.
    coupled,
  };

  /// Sets `r` to the first residual and `correction` to zero. Every function that touches fields is collective.
  ReliableUpdates(const Problem& problem, Equations equations, const Attempt& attempt, SolveState& state,
                  Workspace& workspace, FieldSpan correction, FieldSpan r,
                  Sources coupling = Sources::independent);

  /// Whether the next iteration may change this source's correction.
  bool active(int source) const { return sources_[source].active && !sources_[source].waits; }
  bool running() const;
  /// Those that were not active in the last iteration either, so that nothing of theirs is left to add.
  abi::ConvergedSources converged() const { return converged_; }

  /// Counts an iteration that has left these squared residual norms, and says whether to update.
  bool due_after_iteration(const Reals& r2);
  /// Asks for an update after this iteration, from which the source starts afresh.
  void report_breakdown(int source) { sources_[source].broke_down = active(source); }
  /// Notes an iteration that has met a vector r with Re r^dagger A r < 0.
  void report_negative_direction(int source) { ++sources_[source].negative_directions; }

  /// Returns the factors that bring the method's other vectors to the scale of the new residual: 0 for a source
  /// that must forget them.
  Reals update();
  /// Whether those factors tell a source that goes on to forget.
  bool must_restart(const Reals& rescale) const;

  /// Leaves in x the best solution that each source has had.
  void finish();

 private:
  struct Source {
    bool active = true, waits = false, broke_down = false;
    /// The norm that the iterated residual had at the last update, and relative to that its present and largest
    /// norms, and the one at which the target should be met.
    double scale = 0, now = 1, peak = 1, goal = 0;
    /// Setbacks since the true residual last halved, its value then, and the iteration.
    int setbacks = 0;
    double milestone = 0;
    int milestone_iteration = 0;
    int negative_directions = 0;
  };

  /// Whether the spectrum seems to surround zero, and there is a method to fall back on.
  bool is_indefinite(const Source& source) const;
  abi::ConvergedSources inactive() const;
  /// Recomputes the residual and hands it over.
  Reals renew(bool first);
  /// Returns whether the true residual is the best so far.
  bool judge(int source, double residual, bool first);

  const Problem& problem_;
  Equations equations_;
  Sources coupling_;
  const Attempt& attempt_;
  SolveState& state_;
  Workspace& workspace_;
  FieldSpan correction_, r_;
  Workspace::Loan best_;
  std::vector<Source> sources_;
  abi::ConvergedSources converged_ = 0;
  int iterations_ = 0, last_update_ = 0;
  /// Whether the problem is too hard for the precision.
  bool outgrown_ = false;
};

}  // namespace ql
