#include "measure/effective_masses.hpp"

#include "measure/pion.hpp"

namespace ql {
namespace {

enum class Mirror { even = 1, odd = -1 };

/// Averages each correlator with its image under t -> -t, if time is periodic.
Samples folded(Samples samples, Mirror mirror, TimeReach reach) {
  if (!reach.is_periodic) return samples;
  for (std::vector<double>& correlator : samples) {
    const std::vector<double> given = correlator;
    for (std::size_t t = 0; t < given.size(); ++t)
      correlator[t] = (given[t] + static_cast<int>(mirror) * given[(given.size() - t) % given.size()]) / 2;
  }
  return samples;
}

Samples side_by_side(Samples left, const Samples& right) {
  for (std::size_t i = 0; i < left.size(); ++i) left[i].insert(left[i].end(), right[i].begin(), right[i].end());
  return left;
}

/// The first entries of each sample must be the correlator whose noise ends the curve.
MassCurve mass_curve(const Samples& samples, TimeReach reach,
                     FunctionRef<double(const std::vector<double>& means, int t)> mass_at) {
  constexpr double least_errors = 5;
  const auto all_masses = [&](const std::vector<double>& means) {
    std::vector<double> masses(reach.last);
    for (int t = 0; t < reach.last; ++t) masses[t] = mass_at(means, t);
    return masses;
  };
  MassCurve curve{derive(samples, all_masses), 0};
  for (const std::vector<Derived> means = means_of(samples); curve.noise_from < reach.last; ++curve.noise_from)
    if (const Estimate next = means[curve.noise_from + 1].estimate(); next.mean < least_errors * next.error)
      break;
  return curve;
}

}  // namespace

TimeReach reach_of(const Geometry& geometry, int source_time) {
  if (geometry.time_boundary.is_periodic()) return {geometry.global[time_axis] / 2, true};
  return {geometry.far_slice() - 1 - source_time, false};
}

MassCurve meson_masses(const Samples& correlator, TimeReach reach) {
  return mass_curve(
      folded(correlator, Mirror::even, reach), reach, [&](const std::vector<double>& means, int t) {
        return (reach.is_periodic ? effective_mass(means, t) : decay_rate(means, t, 0)).value_or(std::nan(""));
      });
}

MassCurve baryon_masses(const Samples& correlator, TimeReach reach) {
  return meson_masses(correlator, {reach.last, false});
}

MassCurve pcac_masses(const Samples& a4_p, const Samples& pion, double ca, TimeReach reach) {
  const Samples both = side_by_side(folded(pion, Mirror::even, reach), folded(a4_p, Mirror::odd, reach));
  return mass_curve(both, reach, [&](const std::vector<double>& means, int t) {
    // The derivative must not reach the source, where the Ward identity has a contact term.
    if (t < 2) return std::nan("");
    const std::span p = means;
    const std::span a = p.subspan(pion[0].size());
    return ((a[t + 1] - a[t - 1]) / 2 + ca * (p[t + 1] - 2 * p[t] + p[t - 1])) / (2 * p[t]);
  });
}

MassCurve residual_masses(const Samples& midpoint, const Samples& pion, TimeReach reach) {
  const Samples both = side_by_side(folded(pion, Mirror::even, reach), folded(midpoint, Mirror::even, reach));
  return mass_curve(both, reach, [&](const std::vector<double>& means, int t) {
    return means[pion[0].size() + t] / means[t];
  });
}

}  // namespace ql
