#include "perf/timing.hpp"

#include <algorithm>

#include "base/stopwatch.hpp"

namespace ql {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double seconds_per_call(Communicator& comm, double budget, FunctionRef<void()> work) {
  constexpr double least_batch = 0.01;
  constexpr std::size_t least_batches = 5;
  const auto batch = [&](std::int64_t calls) {
    const Stopwatch stopwatch;
    for (std::int64_t i = 0; i < calls; ++i) work();
    return comm.maximum_of(stopwatch.seconds());
  };
  batch(1);
  std::int64_t calls = 1;
  while (batch(calls) < least_batch) calls *= 2;

  std::vector<double> times;
  for (double spent = 0; times.size() < least_batches || spent < budget;) {
    const double seconds = batch(calls);
    spent += seconds;
    times.push_back(seconds / static_cast<double>(calls));
  }
  return median(times);
}

}  // namespace ql
