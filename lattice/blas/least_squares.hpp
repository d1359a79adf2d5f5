// The best fit of a field by real multiples of a few others.
#pragma once

#include <vector>

#include "lattice/field/field.hpp"

namespace ql {

struct Fit {
  /// The factor of each term. A term that lies in the span of earlier terms gets the factor 0.
  std::vector<double> factors;
  /// The norm of each term, and then the norm of what the fit leaves over, all relative to the target's norm.
  std::vector<double> sizes;
  double remainder = 0;
};

/// Each field must have one source, and the target must not be zero. All the fields are overwritten.
/// Collective.
Fit least_squares(FieldSpan target, const std::vector<FieldSpan>& terms);

}  // namespace ql
