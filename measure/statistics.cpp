#include "measure/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace ql {
namespace {

double mean_of(std::span<const double> samples) {
  // Samples that are all the same then have no deviations at all.
  double sum = 0;
  for (const double sample : samples) sum += sample - samples[0];
  return samples[0] + sum / static_cast<double>(samples.size());
}

double covariance(std::span<const double> samples, double mean, std::size_t lag) {
  double sum = 0;
  for (std::size_t i = lag; i < samples.size(); ++i) sum += (samples[i] - mean) * (samples[i - lag] - mean);
  return sum / static_cast<double>(samples.size() - lag);
}

}  // namespace

Estimate estimate_independent(std::span<const double> samples) {
  const double mean = mean_of(samples);
  const double others = static_cast<double>(samples.size()) - 1;
  return {mean, others > 0 ? std::sqrt(covariance(samples, mean, 0) / others) : std::nan(""), 0.5, 0};
}

Estimate estimate(std::span<const double> samples) {
  const Estimate plain = estimate_independent(samples);
  if (!(plain.error > 0)) return plain;
  const auto count = static_cast<double>(samples.size());
  const double variance = covariance(samples, plain.mean, 0);
  // The slowest mode is taken to be this much slower than a single one with the same sum.
  constexpr double slower = 1.5;
  double tau = 0.5;
  double window = 0;
  for (std::size_t lag = 1; lag < samples.size() / 2; ++lag) {
    tau += covariance(samples, plain.mean, lag) / variance;
    window = static_cast<double>(lag);
    if (tau <= 0.5) break;
    const double decay = slower / std::log((2 * tau + 1) / (2 * tau - 1));
    if (std::exp(-window / decay) < decay / std::sqrt(window * count)) break;
  }
  // Deviations from the samples' own mean are too small by this factor. No error is put below the plain one.
  tau = std::max(tau * (1 + 2 * window / count), 0.5);
  return {plain.mean, plain.error * std::sqrt(2 * tau), tau,
          2 * tau * std::sqrt(std::max(window + 0.5 - tau, 0.5) / count)};
}

std::vector<NamedEstimate> summarise(const History& history, int discarded) {
  std::vector<NamedEstimate> all;
  for (const std::string& name : history.names()) {
    std::vector<double> samples(history.column(name).begin() + discarded, history.column(name).end());
    if (name != "update") all.push_back({name, estimate(samples)});
    if (name != "delta_h") continue;
    for (double& sample : samples) sample = std::exp(-sample);
    all.push_back({"exp_minus_delta_h", estimate(samples)});
  }
  return all;
}

}  // namespace ql
