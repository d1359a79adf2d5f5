// A chain with its files: the checkpoint, the log and the links.
#pragma once

#include "hmc/checkpoint.hpp"
#include "hmc/run_files.hpp"

namespace ql {

struct RunSettings {
  ChainSettings chain;
  RunIdentity identity;
  /// The total number of updates, including those that a checkpoint already holds.
  int updates = 0;
  RunFileSettings files;

  /// The seed as it was given, before any start file has changed it.
  std::uint64_t seed = 0;
  /// Whether the user has named the first links, and `chain.thermalise`. A checkpoint must agree with what is
  /// named, and supplies the rest.
  bool start_given = false, thermalise_given = false;
};

/// Physical links, and the seed and origin of the chain that begins with them.
struct RunStart {
  GaugeField links;
  std::uint64_t seed;
  ChainOrigin origin{};
};

/// Goes on from the checkpoint if there is one, and otherwise from `start`. Wherever it is stopped, the same
/// call then leaves the files that it would have left. Returns the last state. Collective.
ChainState run_chain(Lattice& lattice, const RunSettings& settings, FunctionRef<RunStart()> start);

}  // namespace ql
