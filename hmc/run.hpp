// A chain with its files: the checkpoint, the log and the links.
#pragma once

#include "hmc/checkpoint.hpp"
#include "io/gauge_writer.hpp"

namespace ql {

/// An empty path means no such file.
struct RunSettings {
  ChainSettings chain;
  RunIdentity identity;
  /// In all, with those of a checkpoint.
  int updates = 0;

  std::string checkpoint;
  int checkpoint_every = 1;
  std::string log;
  /// Gets the last links. Those after every `save_every` updates, unless that is 0, have their number in the
  /// name.
  std::string out;
  WriteSettings write;
  int save_every = 0;
};

/// Physical links, and the seed of the chain that begins with them.
struct RunStart {
  GaugeField links;
  std::uint64_t seed;
};

/// Goes on from the checkpoint if there is one, and otherwise from `start`. Wherever it is stopped, the same
/// call then leaves the files that it would have left. Collective.
History run_chain(Lattice& lattice, const RunSettings& settings, FunctionRef<RunStart()> start);

}  // namespace ql
