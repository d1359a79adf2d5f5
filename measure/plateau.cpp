#include "measure/plateau.hpp"

#include <algorithm>

namespace ql {
namespace {

/// Fits to any ranges of one curve.
class PlateauFitter {
 public:
  explicit PlateauFitter(const MassCurve& curve) : masses_(curve.masses) {
    for (const Derived& mass : masses_)
      weights_.push_back(has_errors() ? std::pow(mass.estimate().error, -2) : 1);
  }

  std::optional<Plateau> fit(TimeRange range) const {
    const std::optional<Derived> mass = mean(range);
    if (!mass) return std::nullopt;
    if (!has_errors()) return Plateau{range, *mass, std::nan(""), std::nan("")};
    Plateau plateau{range, *mass, 0, 0};
    for (int t = range.first; t <= range.last; ++t) {
      const Estimate off = residual(t, *mass);
      plateau.chi2 += weights_[t] * off.mean * off.mean;
      plateau.expected_chi2 += weights_[t] * off.error * off.error;
    }
    return plateau;
  }

  /// Many noisy points can hide a slope at one end from chi^2, so the ends are also tested on their own.
  bool is_flat(TimeRange range) const {
    constexpr double most_errors_at_end = 2;
    constexpr double most_chi2_ratio = 2;
    const std::optional<Derived> mass = mean(range);
    if (!mass) return false;
    for (const int t : {range.first, range.last})
      if (const Estimate off = residual(t, *mass); std::abs(off.mean) > most_errors_at_end * off.error)
        return false;
    const std::optional<Plateau> plateau = fit(range);
    return plateau && plateau->chi2 <= most_chi2_ratio * plateau->expected_chi2;
  }

 private:
  bool has_errors() const { return masses_[0].fluctuations.size() > 1; }

  std::optional<Derived> mean(TimeRange range) const {
    double total = 0;
    for (int t = range.first; t <= range.last; ++t) total += weights_[t];
    Derived sum{0};
    for (int t = range.first; t <= range.last; ++t) sum.add(weights_[t] / total, masses_[t]);
    return std::isfinite(sum.value) ? std::optional(std::move(sum)) : std::nullopt;
  }

  Estimate residual(int t, const Derived& mass) const {
    Derived difference = masses_[t];
    difference.add(-1, mass);
    return difference.estimate();
  }

  const std::vector<Derived>& masses_;
  std::vector<double> weights_;
};

}  // namespace

std::optional<Plateau> fit_plateau(const MassCurve& curve, TimeRange range) {
  ensure(0 <= range.first && range.first <= range.last && range.last < std::ssize(curve.masses),
         "a fit's range lies within its curve");
  return PlateauFitter(curve).fit(range);
}

std::optional<Plateau> find_plateau(const MassCurve& curve) {
  constexpr int least_points = 3;
  if (curve.masses.empty() || std::ssize(curve.masses[0].fluctuations) < least_for_automatic_range)
    return std::nullopt;
  const PlateauFitter fitter(curve);
  for (int points = curve.noise_from - 1; points >= least_points; --points)
    for (int first = curve.noise_from - points; first >= 1; --first)
      if (const int last = first + points - 1; fitter.is_flat({first, last}))
        return fitter.fit({std::min(first + (first + 1) / 2, last + 1 - least_points), last});
  return std::nullopt;
}

}  // namespace ql
