// The energy that a benchmark uses, from the counters of Linux's power-capping framework.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "lattice/lattice.hpp"

namespace ql {

/// The counters of a node's processor packages and of its memory. They count everything that runs on the node.
class EnergyCounters {
 public:
  explicit EnergyCounters(const std::filesystem::path& powercap);

  /// The joules since this object was made, or nothing unless there are counters and all could be read. A
  /// counter starts again from zero after some minutes under load, so this must be called more often than that.
  std::optional<double> joules();

 private:
  struct Zone {
    std::filesystem::path counter;
    /// These two are in microjoules.
    std::uint64_t range, last;
  };

  std::vector<Zone> zones_;
  bool is_readable_ = true;
  std::uint64_t microjoules_ = 0;
};

struct Timed {
  double seconds = 0;
  /// The mean power of all nodes. It is absent unless every node has counters that have advanced, and on a GPU,
  /// which they do not cover.
  std::optional<double> watts{};
};

/// Measures the power while `timing` runs, which repeats some work and returns its seconds. Collective.
Timed with_power(const Lattice& lattice, FunctionRef<double()> timing,
                 const std::filesystem::path& powercap = "/sys/class/powercap");

}  // namespace ql
