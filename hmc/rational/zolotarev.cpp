#include "hmc/rational/zolotarev.hpp"

#include <cmath>
#include <numbers>
#include <tuple>
#include <utility>

namespace ql {
namespace {

/// Jacobi's (cn / sn)^2 at this share of the quarter period, for the parameter k^2 = 1 - ratio. It uses Gauss's
/// transformation, which starts from `ratio` itself, whose digits would be lost in k. The recursion back from a
/// cotangent needs no subtraction.
double squared_cs(double share, double ratio) {
  if (share > 0.5) return ratio / squared_cs(1 - share, ratio);
  std::vector<std::pair<double, double>> means{{1, std::sqrt(ratio)}};
  for (auto [a, b] = means.back(); a - b > 1e-15 * a; std::tie(a, b) = means.back())
    means.emplace_back((a + b) / 2, std::sqrt(a * b));
  double cs = means.back().first / std::tan(share * std::numbers::pi / 2);
  double dn = 1;
  for (std::size_t level = means.size() - 1; level > 0; --level) {
    const auto [a, b] = means[level - 1];
    const double square = cs * cs / means[level].first;
    cs *= std::exchange(dn, (b + square) / (a + square));
  }
  return cs * cs;
}

}  // namespace

double InverseRoot::fit(int count) {
  zeros.clear();
  poles.clear();
  for (int r = 1; r <= 2 * count; ++r)
    (r % 2 == 1 ? zeros : poles).push_back(most * squared_cs(r / (2.0 * count + 1), least / most));
  // The error is largest at the two ends, with opposite signs.
  const double low = std::sqrt(least) * (*this)(least);
  const double high = std::sqrt(most) * (*this)(most);
  scale *= 2 / (low + high);
  return std::abs(high - low) / (low + high);
}

InverseRoot InverseRoot::with_poles(double least, double most, int count) {
  InverseRoot root(least, most, 1);
  root.fit(count);
  return root;
}

InverseRoot::InverseRoot(double from, double to, double accuracy) : least(from), most(to) {
  for (int count = 1; count <= most_poles && least > 0; ++count)
    if (fit(count) <= accuracy) return;
  refuse_range(accuracy, least, most);
}

}  // namespace ql
