// Functions of an ensemble's means, with errors that allow for autocorrelation.
//
// This is Wolff's method for derived quantities. To first order, a function of several means fluctuates as the
// mean of one series does, and the error of that series is the error of the function.
#pragma once

#include <cmath>
#include <vector>

#include "base/function_ref.hpp"
#include "measure/statistics.hpp"

namespace ql {

/// A list of measurements for each configuration, in the order of the Markov chain. There is at least one
/// configuration, and all the lists have the same length.
using Samples = std::vector<std::vector<double>>;

struct Derived {
  /// The function of the means. It is NaN if the function is not defined there.
  double value = std::nan("");
  /// The series whose mean fluctuates as `value` does, with an entry for each configuration. It holds a NaN if
  /// the function is undefined once some configuration is left out.
  std::vector<double> fluctuations{};

  /// The value with its error, which is only a lower bound if tau is NaN. One configuration gives no error.
  Estimate estimate() const;
  /// Adds a multiple of another quantity of the same ensemble.
  void add(double factor, const Derived& other);
};

/// Turns the means into some numbers, always equally many, and gives NaN for one that is not defined.
using FunctionOfMeans = FunctionRef<std::vector<double>(const std::vector<double>& means)>;

/// Evaluates a function at the means. The fluctuations come from leaving out one configuration at a time, as in
/// a jackknife, so the function needs no derivative.
std::vector<Derived> derive(const Samples& samples, FunctionOfMeans function);
/// The means themselves.
std::vector<Derived> means_of(const Samples& samples);

}  // namespace ql
