// The stopping rule that holds the residual against the solution on each time slice.
//
// The propagator of a heavy quark falls by many orders of magnitude in time, so a residual that is small
// against the source says nothing of the far slices. But the residual is computed site by site, and so is
// accurate on each slice by that slice's own scale. The solver therefore solves again for the part of it that
// lies on the slices that fall short. That part is tiny, and the new solve's error is tinier still on every
// slice.
#pragma once

#include "lattice/blas/time_slices.hpp"

namespace ql {

class SliceRule {
 public:
  /// `targets` are those for the norm of each source's residual. Against the solution on a slice, the residual
  /// may be `slack` times what its target is against the source.
  SliceRule(double slack, Reals source_norms, Reals targets)
      : slack_(slack), source_norms_(std::move(source_norms)), targets_(std::move(targets)) {}

  /// What a correction has yet to do. Both are zero for a source that meets the rule.
  struct Remainder {
    /// The norm of the residual on the slices that fall short, and how much of that may be left.
    Reals norms, allowed;
  };

  /// `norms` are those of the residual r, which must also stay below the targets. If any source falls short, r
  /// is set to zero on all other slices. Collective.
  Remainder isolate_remainder(FieldView x, FieldSpan r, const Reals& norms) const;

 private:
  SliceTable limits(FieldView x) const;

  double slack_;
  Reals source_norms_, targets_;
};

}  // namespace ql
