// Descent along directions that are made conjugate to the last few, whatever they came from.
//
// That one step is flexible CG, GCR and the minimal-residual iteration, outside a preconditioner and within it.
#pragma once

#include <deque>

#include "solvers/krylov/linear_map.hpp"

namespace ql {

/// Improves x in (A + shift) x = b, and keeps its residual r. Each source goes its own way. Everything here is
/// collective.
class Descent {
 public:
  /// What each step minimises. The energy of the error needs a Hermitian positive matrix.
  enum class Norm { energy, residual };
  struct Rule {
    Norm norm;
    /// Earlier directions to be conjugate to.
    int kept;
    double shift = 0;
    /// Multiplies each step. Only if none are kept.
    double relaxation = 1;
  };

  /// What `matrix` refers to must outlive this.
  Descent(LinearMap matrix, const Rule& rule, FieldSpan x, FieldSpan r, Workspace& workspace);

  /// Along z, which may be r. It makes one application and one reduction; x and r lag until the next call.
  void step(FieldView z);
  /// Brings x and r up to date, and returns |r|^2.
  Reals settle();
  /// After r was replaced: takes out what it now has along the earlier directions, which no later step could.
  void realign();
  /// Drops the earlier directions.
  void forget() { known_ = 0; }

  /// Steps along the residual until each has fallen by this factor, or for at most so many.
  void solve(double tolerance, int most_steps);

 private:
  struct Direction {
    Workspace::Loan p, w;  ///< w = (A + shift) p
    /// In the norm. 0 for a source whose direction was of no use.
    Reals square;
  };

  /// What residuals and later directions are orthogonal to.
  FieldView dual(const Direction& direction) const {
    return rule_.norm == Norm::energy ? direction.p : direction.w;
  }

  LinearMap matrix_;
  Rule rule_;
  FieldSpan x_, r_;
  Workspace& workspace_;
  /// The newest first.
  std::deque<Direction> directions_;
  int known_ = 0;
  FusedBlas pending_;
};

}  // namespace ql
