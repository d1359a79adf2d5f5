// Means of correlated measurements, with their errors.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "measure/history.hpp"

namespace ql {

/// A member is NaN if the samples are too few or too uniform to determine it.
struct Estimate {
  double mean, error;
  /// The integrated autocorrelation time, which is 1/2 for independent samples.
  double tau, tau_error;
};

/// Uses Wolff's method: the autocorrelation function is summed up to the lag beyond which its noise would grow
/// faster than the omitted tail shrinks.
Estimate estimate(std::span<const double> samples);
/// The same, but it also gives an error if the samples are too few to determine tau. That error is only a lower
/// bound, since it holds no more of the autocorrelation than the samples show.
Estimate estimate_at_least(std::span<const double> samples);
Estimate estimate_independent(std::span<const double> samples);

struct NamedEstimate {
  std::string name;
  Estimate estimate;
};

/// The number of initial trajectories that a run accepts without the Metropolis test, unless it begins from a
/// file or is given another number.
constexpr int usual_thermalise = 10;

/// The number of updates at the start of a run that were accepted without the Metropolis test.
int forced_updates(const History& history);
/// The number of forced updates, plus any directly after them in which the chain was stuck.
int unusable_updates(const History& history, int forced);

/// The mean of the samples with these weights, whose own fluctuation enters the error.
Estimate estimate_weighted(std::span<const double> samples, std::span<const double> weights);

/// The product of each row's reweighting factors and sign, without the first `discarded` rows. A sign that was
/// not decided counts as positive. The list is empty if every product is one.
std::vector<double> weights_of(const History& history, int discarded);

/// Estimates the mean of every measured column, and of exp(-delta_h), without the first `discarded` rows. At
/// least one row must be left. Observables are reweighted, and the columns that describe the algorithm are not.
std::vector<NamedEstimate> summarise(const History& history, int discarded);

}  // namespace ql
