// Timing collective work on a noisy machine.
#pragma once

#include <vector>

#include "base/function_ref.hpp"
#include "lattice/lattice.hpp"

namespace ql {

/// Seconds per call on the slowest rank: the median of at least five batches of at least 10 ms, which together
/// take about `budget` seconds. The first call is not timed. Collective.
double seconds_per_call(const Lattice& lattice, double budget, FunctionRef<void()> work);

/// Seconds of the fastest single call within about `budget` seconds, on its slowest rank. Collective.
double fastest_call(const Lattice& lattice, double budget, FunctionRef<void()> work);

/// The time of `a` over that of `b`: the median of at least five pairs of batches, taken in turn. Collective.
double time_ratio(const Lattice& lattice, double budget, FunctionRef<void()> a, FunctionRef<void()> b);

double median(std::vector<double> values);

}  // namespace ql
