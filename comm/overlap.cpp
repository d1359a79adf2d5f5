#include "comm/overlap.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>

#include "base/stopwatch.hpp"
#include "comm/spin_wait.hpp"

namespace ql {
namespace {

/// This is a few microseconds of work. MPI moves a large message only while it is being called.
constexpr std::int64_t steps_between_polls = 16;

/// Shares a halo exchange among the threads. The leader makes its calls, and the other threads use only two
/// atomics.
class Traffic {
 public:
  Traffic(HaloExchange& exchange, int parts) : exchange_(exchange), unpacked_(parts) {}

  void part_packed() { unpacked_.fetch_sub(1, std::memory_order_release); }
  bool arrived() const { return arrived_.load(std::memory_order_acquire); }

  void send_when_packed() {
    spin_wait([&] { return unpacked_.load(std::memory_order_acquire) == 0; });
    guarded([&] { exchange_.send(); });
  }

  bool poll() {
    if (!arrived())
      guarded([&] {
        if (exchange_.test()) arrived_.store(true, std::memory_order_release);
      });
    return arrived();
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  /// An exception must not leave a parallel region, nor leave the other threads waiting.
  template <class Call>
  void guarded(const Call& call) {
    try {
      call();
    } catch (...) {
      failure_ = std::current_exception();
      arrived_.store(true, std::memory_order_release);
    }
  }

  HaloExchange& exchange_;
  std::exception_ptr failure_;
  std::atomic<int> unpacked_;
  std::atomic<bool> arrived_ = false;
};

}  // namespace

void run_overlapped(const Team& team, HaloExchange& exchange, const Sweep& sweep, SweepTimes& times) {
  Stopwatch phase;
  exchange.open();
  times.wait += std::exchange(phase, {}).seconds();

  Traffic traffic(exchange, team.parts());
  team.parallel([&](const Team::Member& member) {
    const auto end_phase = [&](double& total) {
      if (member.leader) total += std::exchange(phase, {}).seconds();
    };

    member.for_each_part([&](int part) {
      sweep.pack(part);
      traffic.part_packed();
    });
    if (member.leader) traffic.send_when_packed();
    end_phase(times.pack);

    member.for_each_part([&](int part) {
      Range rest = sweep.parts[part].interior;
      while (member.leader && !sweep.queued && rest.begin < rest.end && !traffic.poll()) {
        const std::int64_t stop = std::min(rest.begin + steps_between_polls, rest.end);
        sweep.compute(part, {std::exchange(rest.begin, stop), stop});
      }
      sweep.compute(part, rest);
    });
    end_phase(times.interior);

    spin_wait([&] { return member.leader ? traffic.poll() : traffic.arrived(); });
    end_phase(times.wait);

    member.for_each_part([&](int part) { sweep.compute(part, sweep.parts[part].boundary); });
  });
  traffic.rethrow_failure();
  exchange.close();
  times.boundary += phase.seconds();
}

}  // namespace ql
