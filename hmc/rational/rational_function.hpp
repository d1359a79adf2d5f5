// Rational functions whose zeros and poles lie on the negative real axis.
#pragma once

#include <vector>

namespace ql {

constexpr int most_poles = 80;

/// R(x) = scale times the product of (x + zeros[l]) / (x + poles[l]).
struct RationalFunction {
  double operator()(double x) const;
  /// The residues in R(x) = scale + the sum of residues[l] / (x + poles[l]).
  std::vector<double> residues() const;

  /// R(x + shift) and R((x + above) / (x + below)), as functions of x.
  RationalFunction of_sum(double shift) const;
  RationalFunction of_ratio(double above, double below) const;

  double scale = 1;
  std::vector<double> zeros{}, poles{};
};

/// Returns the r for which the product of (x + above[l]) / (x + below[l]) is 1 + the sum of
/// r[l] / (x + below[l]).
std::vector<double> partial_fractions(const std::vector<double>& above, const std::vector<double>& below);

[[noreturn]] void refuse_range(double accuracy, double least, double most);

}  // namespace ql
