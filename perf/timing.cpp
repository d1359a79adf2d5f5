#include "perf/timing.hpp"

#include <algorithm>
#include <limits>

#include "base/stopwatch.hpp"

namespace ql {
namespace {

constexpr std::size_t least_batches = 5;

double seconds_since(const Stopwatch& stopwatch, const Lattice& lattice) {
  lattice.backend().memory->fence();
  return lattice.comm().maximum_of(stopwatch.seconds());
}

/// A batch of enough calls to take at least 10 ms.
class TimedBatch {
 public:
  TimedBatch(const Lattice& lattice, FunctionRef<void()> work) : lattice_(lattice), work_(work) {
    seconds();
    while (seconds() < 0.01) calls_ *= 2;
  }

  /// Runs the batch, and adds its total time to `spent`.
  double seconds_per_call(double& spent) const {
    const double whole = seconds();
    spent += whole;
    return whole / static_cast<double>(calls_);
  }

 private:
  double seconds() const {
    lattice_.backend().memory->fence();
    const Stopwatch stopwatch;
    for (std::int64_t i = 0; i < calls_; ++i) work_();
    return seconds_since(stopwatch, lattice_);
  }

  const Lattice& lattice_;
  FunctionRef<void()> work_;
  std::int64_t calls_ = 1;
};

double median_within(double budget, FunctionRef<double(double& spent)> sample) {
  std::vector<double> samples;
  for (double spent = 0; samples.size() < least_batches || spent < budget;) samples.push_back(sample(spent));
  return median(samples);
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double seconds_per_call(const Lattice& lattice, double budget, FunctionRef<void()> work) {
  const TimedBatch batch(lattice, work);
  return median_within(budget, [&](double& spent) { return batch.seconds_per_call(spent); });
}

double fastest_call(const Lattice& lattice, double budget, FunctionRef<void()> work) {
  double fastest = std::numeric_limits<double>::infinity();
  for (double spent = 0; spent < budget;) {
    const Stopwatch stopwatch;
    work();
    const double seconds = seconds_since(stopwatch, lattice);
    fastest = std::min(fastest, seconds);
    spent += seconds;
  }
  return fastest;
}

double mean_call(const Lattice& lattice, double budget, FunctionRef<void()> work) {
  work();
  lattice.backend().memory->fence();
  const Stopwatch stopwatch;
  for (int calls = 1;; ++calls) {
    work();
    if (const double seconds = seconds_since(stopwatch, lattice); seconds >= budget) return seconds / calls;
  }
}

double time_ratio(const Lattice& lattice, double budget, FunctionRef<void()> a, FunctionRef<void()> b) {
  const TimedBatch first(lattice, a);
  const TimedBatch second(lattice, b);
  return median_within(budget, [&](double& spent) {
    // An untimed call first refills the caches, which the other function has just used.
    a();
    const double numerator = first.seconds_per_call(spent);
    b();
    return numerator / second.seconds_per_call(spent);
  });
}

}  // namespace ql
