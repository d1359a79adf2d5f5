// Stopping rules that ask more of a residual than a small norm.
//
// The propagator of a heavy quark falls by many orders of magnitude with distance, so a residual that is small
// relative to the source says nothing about the far sites. But the residual is computed site by site, so
// everywhere it is accurate relative to the local scale. The solver therefore solves again for the part of the
// residual that lies on the sites that miss the rule. That part is tiny, and the new solve's error is smaller
// still everywhere.
#pragma once

#include "lattice/blas/fused_blas.hpp"

namespace ql {

class LocalRule {
 public:
  virtual ~LocalRule() = default;

  /// What a correction has yet to do. Both numbers are zero for a source that meets the rule.
  struct Remainder {
    /// The norm of the residual on the sites that miss the rule, and the norm to which it must be reduced.
    Reals norms, allowed;
  };

  /// `norms` holds the norms of the residual r, which must also stay below the targets. If any source misses
  /// the rule, r is set to zero on the sites that need no correction. Collective.
  virtual Remainder isolate_remainder(FieldView x, FieldSpan r, const Reals& norms) const = 0;

 protected:
  /// A correction leaves its own residual everywhere. That residual, and the old one on the sites that the
  /// correction omits, may each use this share of the limit.
  static constexpr double margin = 0.5;
};

}  // namespace ql
