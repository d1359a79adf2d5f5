#include "measure/statistics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unsupported/Eigen/FFT>

namespace ql {
namespace {

double mean_of(std::span<const double> samples) {
  // Summing differences from the first sample makes the mean exact when all samples are equal.
  double sum = 0;
  for (const double sample : samples) sum += sample - samples[0];
  return samples[0] + sum / static_cast<double>(samples.size());
}

bool is_weight(std::string_view column) { return column.starts_with("weight_") || column == "sign"; }

bool is_observable(std::string_view column) {
  constexpr std::string_view of_algorithm[] = {"delta_h", "accepted", "iterations", "solver_seconds",
                                               "seconds"};
  return !is_weight(column) && std::ranges::count(of_algorithm, column) == 0;
}

/// The autocovariance at every lag below half the count. A Fourier transform keeps the cost near linear,
/// however slowly the samples decorrelate.
std::vector<double> autocovariance(std::span<const double> samples, double mean) {
  // Padding with zeros keeps the series from overlapping its own periodic image.
  std::vector<double> series(std::bit_ceil(2 * samples.size()));
  std::ranges::transform(samples, series.begin(), [&](double sample) { return sample - mean; });
  Eigen::FFT<double> fourier;
  std::vector<std::complex<double>> spectrum;
  fourier.fwd(spectrum, series);
  for (std::complex<double>& mode : spectrum) mode = std::norm(mode);
  fourier.inv(series, spectrum);
  series.resize(samples.size() / 2);
  for (std::size_t lag = 0; lag < series.size(); ++lag)
    series[lag] /= static_cast<double>(samples.size() - lag);
  return series;
}

}  // namespace

Estimate estimate_independent(std::span<const double> samples) {
  const double mean = mean_of(samples);
  const auto count = static_cast<double>(samples.size());
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  return {mean, count > 1 ? std::sqrt(squares / count / (count - 1)) : std::nan(""), 0.5, 0};
}

Estimate estimate_at_least(std::span<const double> samples) {
  // A run of fewer autocorrelation times than this cannot show how long that time is.
  constexpr double least_times = 20;
  // The slowest mode is taken to decay this much more slowly than a single exponential with the same tau.
  constexpr double slower = 1.5;
  const Estimate plain = estimate_independent(samples);
  const auto lower_bound = [&](double tau) {
    return Estimate{plain.mean, plain.error * std::sqrt(2 * std::max(tau, 0.5)), std::nan(""), std::nan("")};
  };
  const auto count = static_cast<double>(samples.size());
  double tau = 0.5;
  if (!std::isnormal(plain.error) || count < least_times) return lower_bound(tau);
  const std::vector<double> covariances = autocovariance(samples, plain.mean);
  for (std::size_t lag = 1; lag < covariances.size(); ++lag) {
    tau += covariances[lag] / covariances[0];
    const auto window = static_cast<double>(lag);
    if (tau > 0.5) {
      const double decay = slower / std::log((2 * tau + 1) / (2 * tau - 1));
      if (std::exp(-window / decay) >= decay / std::sqrt(window * count)) continue;
    }
    // This factor corrects the bias from using the samples' own mean. tau is kept at 1/2 or more, so the error
    // is never below that of independent samples.
    tau = std::max(tau * (1 + 2 * window / count), 0.5);
    if (count < least_times * tau) break;
    return {plain.mean, plain.error * std::sqrt(2 * tau), tau,
            2 * tau * std::sqrt(std::max(window + 0.5 - tau, 0.5) / count)};
  }
  return lower_bound(tau);
}

Estimate estimate(std::span<const double> samples) {
  Estimate found = estimate_at_least(samples);
  if (std::isnan(found.tau)) found.error = std::nan("");
  return found;
}

Estimate estimate_weighted(std::span<const double> samples, std::span<const double> weights) {
  std::vector<double> series(samples.size());
  std::ranges::transform(samples, weights, series.begin(), std::multiplies());
  const double mean_weight = mean_of(weights);
  const double mean = mean_of(series) / mean_weight;
  // To first order, a ratio of two means fluctuates as the mean of this one series does.
  std::ranges::transform(samples, weights, series.begin(), [&](double sample, double weight) {
    return mean + weight * (sample - mean) / mean_weight;
  });
  return estimate(series);
}

std::vector<double> weights_of(const History& history, int discarded) {
  std::vector<double> weights(std::max(history.size() - discarded, 0), 1);
  for (const std::string& name : history.names())
    for (std::size_t row = 0; is_weight(name) && row < weights.size(); ++row)
      if (const double factor = history.column(name)[discarded + row]; name != "sign" || factor != 0)
        weights[row] *= factor;
  if (std::ranges::count(weights, 1) == std::ssize(weights)) weights.clear();
  return weights;
}

int forced_updates(const History& history) {
  if (const std::vector<double>& forced = history.column("forced"); !forced.empty())
    return static_cast<int>(forced.rend() - std::find(forced.rbegin(), forced.rend(), 1.0));
  // A log of version 1 has no such column. Assume that its run forced the usual number of updates, unless it
  // rejected one of them. Further forced updates show as acceptances that the Metropolis test would not have
  // granted.
  constexpr double hopeless = 10;
  const std::vector<double>& accepted = history.column("accepted");
  const std::vector<double>& changes = history.column("delta_h");
  int count = 0;
  for (int row = 0; row < std::min(std::ssize(accepted), std::ssize(changes)) && accepted[row] == 1; ++row)
    if (changes[row] > hopeless || (row < usual_thermalise && history.size() > usual_thermalise))
      count = row + 1;
  return count;
}

int unusable_updates(const History& history, int forced) {
  // Fewer rejections in a row are no sign of trouble.
  constexpr int least_stuck = 10;
  const std::vector<double>& accepted = history.column("accepted");
  if (forced >= std::ssize(accepted)) return forced;
  const int first_move =
      static_cast<int>(std::find(accepted.begin() + forced, accepted.end(), 1.0) - accepted.begin());
  return first_move - forced >= least_stuck ? first_move : forced;
}

std::vector<NamedEstimate> summarise(const History& history, int discarded) {
  const std::vector<double> weights = weights_of(history, discarded);
  std::vector<NamedEstimate> all;
  for (const std::string& name : history.names()) {
    std::vector<double> samples(history.column(name).begin() + discarded, history.column(name).end());
    if (name == "update" || name == "forced") continue;
    all.push_back({name, is_observable(name) && !weights.empty() ? estimate_weighted(samples, weights)
                                                                 : estimate(samples)});
    if (name != "delta_h") continue;
    for (double& sample : samples) sample = std::exp(-sample);
    all.push_back({"exp_minus_delta_h", estimate(samples)});
  }
  return all;
}

}  // namespace ql
