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
  /// Whether the user has given the first links, and whether the user has given `chain.thermalise`. A
  /// checkpoint must agree with what was given, and supplies the rest.
  bool start_given = false, thermalise_given = false;
};

/// Physical links, and the seed and origin of the chain that begins with them.
struct RunStart {
  GaugeField links;
  std::uint64_t seed;
  ChainOrigin origin{};
};

/// Resumes from the checkpoint if there is one, and otherwise begins from `start`. If a run is interrupted at
/// any point, repeating the call leaves the same files as an uninterrupted run. Returns the last state.
/// Collective.
ChainState run_chain(Lattice& lattice, const RunSettings& settings, FunctionRef<RunStart()> start);

}  // namespace ql
