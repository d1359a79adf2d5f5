// The best fit of a field by real multiples of a few others.
#pragma once

#include <vector>

#include "lattice/field/field.hpp"

namespace ql {

struct Fit {
  /// By term. One that earlier terms span gets the factor 0.
  std::vector<double> factors;
  /// The norms of the terms, and of what they leave, relative to that of the target.
  std::vector<double> sizes;
  double remainder = 0;
};

/// For fields of one source and a target that is not zero. Overwrites them all. Collective.
Fit least_squares(FieldSpan target, const std::vector<FieldSpan>& terms);

}  // namespace ql
