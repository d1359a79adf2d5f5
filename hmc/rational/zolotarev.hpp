// Zolotarev's best rational approximation to the inverse square root.
#pragma once

#include "hmc/rational/rational_function.hpp"

namespace ql {

struct InverseRoot : RationalFunction {
  /// Chooses the fewest poles for which |sqrt(x) R(x) - 1| is at most `accuracy` from `least` to `most`.
  InverseRoot(double least, double most, double accuracy);
  /// The best function with this many poles.
  static InverseRoot with_poles(double least, double most, int count);

  double least, most;

 private:
  /// Takes this many poles, and returns the accuracy.
  double fit(int count);
};

}  // namespace ql
