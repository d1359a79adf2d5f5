// The best rational approximation to any power, by the method of Remez.
#pragma once

#include "hmc/rational/rational_function.hpp"

namespace ql {

/// Returns the function with the fewest poles whose relative error against x^power is at most `accuracy` from
/// `least` to `most`. The power must lie strictly between -1 and 1, and must not be 0.
RationalFunction power_fit(double power, double least, double most, double accuracy);

}  // namespace ql
