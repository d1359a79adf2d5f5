// Fits of a constant to a curve of effective masses.
#pragma once

#include <optional>

#include "measure/effective_masses.hpp"

namespace ql {

/// The values of t from `first` to `last`, both included.
struct TimeRange {
  int first, last;
};

/// The fit weights each point by its inverse squared error, and so needs no inverse of a noisy covariance
/// matrix. The correlations between the points enter the error of the mass, and the expected chi^2.
struct Plateau {
  TimeRange range;
  Derived mass;
  /// The sum of the squared residuals, each divided by its point's squared error, and the value that this sum
  /// has on average if the curve is flat. That is the number of points less one if they are uncorrelated, and
  /// usually less. Both are NaN for a single configuration, whose points have equal weights.
  double chi2, expected_chi2;
};

/// Returns nothing if a mass in the range has no value, or has no error although there are several
/// configurations. The range must lie within the curve.
std::optional<Plateau> fit_plateau(const MassCurve& curve, TimeRange range);

/// The errors of a smaller ensemble are too uncertain to tell a plateau from a slope.
constexpr int least_for_automatic_range = 5;

/// Finds the longest flat range of three or more points between t = 1 and the noise. Excited states that hide
/// within the errors would still bias a fit there, so the fit begins half as far again from the source, as long
/// as three points are left. Returns nothing if no range is flat, or the configurations are too few.
std::optional<Plateau> find_plateau(const MassCurve& curve);

}  // namespace ql
