// The half of a conjugate-gradient iteration that applies A^dagger A + shift to the direction p, and updates
// the residual r.
#pragma once

#include <optional>

#include "lattice/field/workspace.hpp"
#include "operators/linear_operator.hpp"

namespace ql {

class CgStep {
 public:
  CgStep(const LinearOperator& root, double shift, const FieldShape& shape, Workspace& workspace);

  struct Result {
    /// The length of the step along p. It is zero where p^dagger (A^dagger A + shift) p cannot be divided by.
    Reals alpha;
    /// These are |r'|^2 and r'^dagger (r' - r), for the new residual r'.
    Reals r2, overlap;
  };

  /// Runs the updates in `pending` within the first sweep, and then sets new_r to r - alpha (A^dagger A +
  /// shift) p. The two residuals may be the same field. `r2` is |r|^2, or zero for a source that is to stay as
  /// it is. Collective.
  ///
  /// Afterwards `pending` is either empty or holds the update of the residual. It must run before new_r is
  /// read.
  Result take(FusedBlas& pending, FieldSpan new_r, FieldView r, FieldView p, const Reals& r2,
              abi::ConvergedSources converged = 0) const;

 private:
  LinearOperator root_;
  double shift_;
  /// w is the matrix times p. t is A p, which is needed only if A and its adjoint are applied one after the
  /// other.
  Workspace::Loan w_;
  std::optional<Workspace::Loan> t_;
};

}  // namespace ql
