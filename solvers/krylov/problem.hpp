// A linear system as the Krylov methods see it.
#pragma once

#include <optional>
#include <vector>

#include "lattice/field/workspace.hpp"
#include "operators/linear_operator.hpp"

namespace ql {

/// A x = b, or (A^dagger A + shift) x = b, for each source of two 64-bit fields.
struct Problem {
  LinearOperator matrix;
  /// If a shift is present, even a zero one, the system is (A^dagger A + shift) x = b.
  std::optional<double> shift;
  FieldSpan x;
  FieldView b;
};

/// Sets r to the true residual of the problem, and returns its norm for each source. Collective.
Reals compute_residual(const Problem& problem, FieldSpan r, Workspace& workspace);

/// The orders of magnitude between the residuals and their targets, for the source that has the most to go.
double decades_to_go(const Reals& residuals, const Reals& targets);

/// An approximate inverse of the matrix that a method iterates with, on 32-bit fields. Collective.
class Preconditioner {
 public:
  virtual ~Preconditioner() = default;

  /// This is called before each fresh start of the method, and in block CG after each reliable update. It may
  /// improve the solution and its residual.
  virtual void start(FieldSpan /*x*/, FieldSpan /*r*/) {}
  virtual void apply(FieldSpan z, FieldView r) = 0;
};

/// One run of one method in one precision.
struct Attempt {
  Precision precision;
  /// The residual norm that each source must reach.
  Reals targets;
  int max_iterations;
  /// Whether to give up on slow progress, because something else can be tried.
  bool impatient;
  /// The factor by which the residual falls between two reliable updates.
  double fall = 0.1;
  Preconditioner* preconditioner = nullptr;
  /// An update waits for this many iterations, unless the residual falls as far as the precision allows.
  int least_between_updates = 0;
  /// Whether BiCGStab iterates with the system of SsorParts. The problem must then be that of M itself.
  bool ssor = false;
  /// If this is given, the method stops as soon as it expects to need more further iterations than so many, and
  /// sets SolveState::has_yielded.
  std::optional<double> yields_beyond{};
  /// If this is given, the method has stalled when its residual has not fallen tenfold in so many iterations.
  std::optional<int> most_per_decade{};
};

/// How far a solve has come. Each attempt continues from this state and updates it.
struct SolveState {
  bool x_is_zero;
  std::vector<int> iterations;
  /// The norm of each source's true residual.
  Reals residuals;
  bool has_yielded = false;
  /// The work so far on the slowest source. Its unit is an iteration of BiCGStab or CG with the Schur operator.
  double effort = 0;
};

}  // namespace ql
