// Timing collective work on a noisy machine.
#pragma once

#include <vector>

#include "base/function_ref.hpp"
#include "lattice/lattice.hpp"

namespace ql {

/// Returns the seconds per call on the slowest rank. This is the median of at least five batches of at least 10
/// ms each, which together take about `budget` seconds. The first call is not timed. Collective.
double seconds_per_call(const Lattice& lattice, double budget, FunctionRef<void()> work);

/// Repeats `work` for about `budget` seconds, and returns the seconds of the fastest call, as timed on its
/// slowest rank. Collective.
double fastest_call(const Lattice& lattice, double budget, FunctionRef<void()> work);

/// Returns the time of `a` divided by that of `b`. This is the median of at least five pairs of batches, in
/// which `a` and `b` alternate. Collective.
double time_ratio(const Lattice& lattice, double budget, FunctionRef<void()> a, FunctionRef<void()> b);

double median(std::vector<double> values);

}  // namespace ql
