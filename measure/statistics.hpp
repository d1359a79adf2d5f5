// Means of correlated measurements, with their errors.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "measure/history.hpp"

namespace ql {

/// What the samples are too few or too uniform to give is NaN.
struct Estimate {
  double mean, error;
  /// The integrated autocorrelation time, which is 1/2 for independent samples.
  double tau, tau_error;
};

/// By Wolff's method: the autocorrelation is summed up to the lag at which its noise outgrows its tail.
Estimate estimate(std::span<const double> samples);
Estimate estimate_independent(std::span<const double> samples);

struct NamedEstimate {
  std::string name;
  Estimate estimate;
};

/// The trajectories that a run accepts by force, unless it begins from a file or is told otherwise.
constexpr int usual_thermalise = 10;

/// The updates at the start of a run that were accepted without the Metropolis test.
int forced_updates(const History& history);
/// Those, and the ones after them in which the chain was stuck.
int unusable_updates(const History& history, int forced);

/// Of every column that is measured, and of exp(-delta_h), without the first rows. Some must be left.
std::vector<NamedEstimate> summarise(const History& history, int discarded);

}  // namespace ql
