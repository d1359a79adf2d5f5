#include "perf/timing.hpp"

#include <algorithm>
#include <limits>

#include "base/stopwatch.hpp"

namespace ql {
namespace {

constexpr std::size_t least_batches = 5;

/// As many calls as take at least 10 ms.
class TimedBatch {
 public:
  TimedBatch(Communicator& comm, FunctionRef<void()> work) : comm_(comm), work_(work) {
    seconds();
    while (seconds() < 0.01) calls_ *= 2;
  }

  /// Adds the time of the whole to `spent`.
  double seconds_per_call(double& spent) const {
    const double whole = seconds();
    spent += whole;
    return whole / static_cast<double>(calls_);
  }

 private:
  double seconds() const {
    const Stopwatch stopwatch;
    for (std::int64_t i = 0; i < calls_; ++i) work_();
    return comm_.maximum_of(stopwatch.seconds());
  }

  Communicator& comm_;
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

double seconds_per_call(Communicator& comm, double budget, FunctionRef<void()> work) {
  const TimedBatch batch(comm, work);
  return median_within(budget, [&](double& spent) { return batch.seconds_per_call(spent); });
}

double fastest_call(Communicator& comm, double budget, FunctionRef<void()> work) {
  double fastest = std::numeric_limits<double>::infinity();
  for (double spent = 0; spent < budget;) {
    const Stopwatch stopwatch;
    work();
    const double seconds = comm.maximum_of(stopwatch.seconds());
    fastest = std::min(fastest, seconds);
    spent += seconds;
  }
  return fastest;
}

double time_ratio(Communicator& comm, double budget, FunctionRef<void()> a, FunctionRef<void()> b) {
  const TimedBatch first(comm, a);
  const TimedBatch second(comm, b);
  return median_within(budget, [&](double& spent) {
    // An untimed call takes the caches back from the other.
    a();
    const double numerator = first.seconds_per_call(spent);
    b();
    return numerator / second.seconds_per_call(spent);
  });
}

}  // namespace ql
