// Timing collective work on a noisy machine.
#pragma once

#include <vector>

#include "base/function_ref.hpp"
#include "perf/energy.hpp"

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

/// The same as seconds_per_call, with the power.
inline Timed timed_calls(const Lattice& lattice, double budget, FunctionRef<void()> work) {
  return with_power(lattice, [&] { return seconds_per_call(lattice, budget, work); });
}

/// The mean time of as many calls as fit in the budget, but at least one, after a first call that is not timed.
/// This suits work that takes seconds.
double mean_call(const Lattice& lattice, double budget, FunctionRef<void()> work);

}  // namespace ql
