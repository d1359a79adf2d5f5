// Zolotarev's best rational approximation to the inverse square root.
#pragma once

#include <vector>

namespace ql {

constexpr int most_poles = 80;

/// R(x) = scale times the product of (x + zeros[l]) / (x + poles[l]).
struct InverseRoot {
  /// Chooses the fewest poles for which |sqrt(x) R(x) - 1| is at most `accuracy` from `least` to `most`.
  InverseRoot(double least, double most, double accuracy);
  /// The best function with this many poles.
  static InverseRoot with_poles(double least, double most, int count);

  double operator()(double x) const;
  /// The residues in R(x) = scale + the sum of residues[l] / (x + poles[l]).
  std::vector<double> residues() const;

  double least, most, scale = 1;
  std::vector<double> zeros, poles;

 private:
  /// Takes this many poles, and returns the accuracy.
  double fit(int count);
};

/// Returns the r for which the product of (x + above[l]) / (x + below[l]) is 1 + the sum of
/// r[l] / (x + below[l]).
std::vector<double> partial_fractions(const std::vector<double>& above, const std::vector<double>& below);

}  // namespace ql
