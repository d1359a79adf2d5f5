// The stopping rule that compares the residual with the solution on each time slice.
#pragma once

#include "lattice/blas/time_slices.hpp"
#include "solvers/local_rule.hpp"

namespace ql {

class SliceRule final : public LocalRule {
 public:
  /// `targets` holds the target for the norm of each source's residual. On each slice the rule then asks for
  /// |r| / |x| <= slack * target / |b|, where |b| is the norm of the whole source.
  SliceRule(double slack, Reals source_norms, Reals targets)
      : slack_(slack), source_norms_(std::move(source_norms)), targets_(std::move(targets)) {}

  Remainder isolate_remainder(FieldView x, FieldSpan r, const Reals& norms) const override;

 private:
  SliceTable limits(FieldView x) const;

  double slack_;
  Reals source_norms_, targets_;
};

}  // namespace ql
