#include "perf/energy.hpp"

#include <array>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <thread>

#include "base/stopwatch.hpp"

namespace ql {
namespace {

template <class T>
std::optional<T> first_word_of(const std::filesystem::path& file) {
  T word{};
  return std::ifstream(file) >> word ? std::optional(word) : std::nullopt;
}

/// Reads the counters every second until it is told to stop, so that none wraps around twice unseen.
void keep_reading(const std::stop_token& stop, EnergyCounters& counters) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  while (!sleeper.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); }))
    counters.joules();
}

}  // namespace

EnergyCounters::EnergyCounters(const std::filesystem::path& powercap) {
  std::error_code absent;
  for (const std::filesystem::path& zone : std::filesystem::directory_iterator(powercap, absent)) {
    // AMD's zones have this prefix too. The zones of intel-rapl-mmio repeat a package, "core" and "uncore" are
    // parts of one, and "psys" includes it.
    const std::string name = first_word_of<std::string>(zone / "name").value_or("");
    if (!zone.filename().string().starts_with("intel-rapl:") ||
        !(name.starts_with("package") || name == "dram"))
      continue;
    const auto range = first_word_of<std::uint64_t>(zone / "max_energy_range_uj");
    const auto now = first_word_of<std::uint64_t>(zone / "energy_uj");
    is_readable_ = is_readable_ && range && now;
    zones_.push_back({zone / "energy_uj", range.value_or(0), now.value_or(0)});
  }
}

std::optional<double> EnergyCounters::joules() {
  for (Zone& zone : zones_) {
    const auto now = first_word_of<std::uint64_t>(zone.counter);
    is_readable_ = is_readable_ && now;
    if (!now) break;
    microjoules_ += (*now < zone.last ? *now + zone.range : *now) - zone.last;
    zone.last = *now;
  }
  if (zones_.empty() || !is_readable_) return {};
  return 1e-6 * static_cast<double>(microjoules_);
}

Timed with_power(const Lattice& lattice, FunctionRef<double()> timing, const std::filesystem::path& powercap) {
  Timed timed;
  const bool reads = lattice.comm().node_rank() == 0;
  EnergyCounters counters(reads && lattice.device() == nullptr ? powercap : std::filesystem::path());
  const Stopwatch stopwatch;
  {
    std::jthread reader;
    if (counters.joules()) reader = std::jthread(keep_reading, std::ref(counters));
    timed.seconds = timing();
  }
  const double watts = counters.joules().value_or(0) / stopwatch.seconds();
  std::array<double, 2> totals{watts, reads && watts == 0 ? 1.0 : 0.0};
  lattice.comm().sum(totals);
  const auto [all_watts, silent_nodes] = totals;
  if (silent_nodes == 0) timed.watts = all_watts;
  return timed;
}

}  // namespace ql
