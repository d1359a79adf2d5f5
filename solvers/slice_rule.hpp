// The stopping rule that compares the residual with the solution on each time slice.
//
// The propagator of a heavy quark falls by many orders of magnitude in time, so a residual that is small
// relative to the source says nothing about the far slices. But the residual is computed site by site, so on
// each slice it is accurate relative to that slice's own scale. The solver therefore solves again for the part
// of the residual that lies on the slices that miss the rule. That part is tiny, and the new solve's error is
// smaller still on every slice.
#pragma once

#include "lattice/blas/time_slices.hpp"

namespace ql {

class SliceRule {
 public:
  /// `targets` holds the target for the norm of each source's residual. On each slice the rule then asks for
  /// |r| / |x| <= slack * target / |b|, where |b| is the norm of the whole source.
  SliceRule(double slack, Reals source_norms, Reals targets)
      : slack_(slack), source_norms_(std::move(source_norms)), targets_(std::move(targets)) {}

  /// What a correction has yet to do. Both numbers are zero for a source that meets the rule.
  struct Remainder {
    /// The norm of the residual on the slices that miss the rule, and the norm to which it must be reduced.
    Reals norms, allowed;
  };

  /// `norms` holds the norms of the residual r, which must also stay below the targets. If any source misses
  /// the rule, r is set to zero on the slices that need no correction. Collective.
  Remainder isolate_remainder(FieldView x, FieldSpan r, const Reals& norms) const;

 private:
  SliceTable limits(FieldView x) const;

  double slack_;
  Reals source_norms_, targets_;
};

}  // namespace ql
