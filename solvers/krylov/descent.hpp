// Descent along search directions that the caller supplies. Each is first made conjugate to the last few.
//
// Flexible CG, GCR and the minimal-residual iteration are all made of this step, both as outer solvers and
// inside a preconditioner.
#pragma once

#include <algorithm>
#include <deque>

#include "solvers/krylov/linear_map.hpp"
#include "solvers/krylov/problem.hpp"

namespace ql {

/// Improves x in (A + shift) x = b, and updates its residual r to match. The sources are independent of one
/// another. Everything here is collective.
class Descent {
 public:
  /// The norm that each step minimises. The energy norm of the error needs a Hermitian positive matrix.
  enum class Norm { energy, residual };
  struct Rule {
    Norm norm;
    /// The number of earlier directions to which a new one is made conjugate.
    int kept;
    double shift = 0;
    /// A factor on the length of each step. It may differ from 1 only if `kept` is 0.
    double relaxation = 1;
  };

  /// The callable that `matrix` refers to must outlive this object.
  Descent(LinearMap matrix, const Rule& rule, FieldSpan x, FieldSpan r, Workspace& workspace);

  /// Takes a step along z, which may be r, with one application of the matrix and one reduction. x and r are
  /// not updated until the next call of `step` or `settle`.
  void step(FieldView z);
  /// Brings x and r up to date, and returns |r|^2.
  Reals settle();
  /// Call this after replacing r. It removes the components of r along the earlier directions, which no later
  /// step could do.
  void realign();
  /// Makes later directions conjugate to one more earlier direction, up to `most` of them.
  void keep_more(int most) { rule_.kept = std::min(rule_.kept + 1, most); }
  /// Drops the earlier directions.
  void forget() { known_ = 0; }

  /// Steps along the residual until its norm has fallen by the factor `tolerance` for every source, or for at
  /// most `most_steps` steps. With a preconditioner, it steps along what that makes of the residual.
  void solve(double tolerance, int most_steps, Preconditioner* preconditioner = nullptr);
  /// Takes this many steps along the residual, and brings x and r up to date.
  void take_steps(int steps) {
    for (int i = 0; i < steps; ++i) step(r_);
    settle();
  }

 private:
  struct Direction {
    Workspace::Loan p, w;  ///< w = (A + shift) p
    /// The square of p in the rule's norm. It is 0 for a source whose direction was unusable.
    Reals square;
  };

  /// The vector of this direction to which the residual, and the w of later directions, are orthogonal.
  FieldView dual(const Direction& direction) const {
    return rule_.norm == Norm::energy ? direction.p : direction.w;
  }

  LinearMap matrix_;
  Rule rule_;
  FieldSpan x_, r_;
  Workspace& workspace_;
  /// The newest direction comes first.
  std::deque<Direction> directions_;
  int known_ = 0;
  FusedBlas pending_;
};

}  // namespace ql
