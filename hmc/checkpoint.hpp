// The file from which a run goes on. docs/generation.md gives the format. Collective.
#pragma once

#include <string>
#include <vector>

#include "hmc/chain.hpp"

namespace ql {

/// The key=value words that say what a run samples and measures, and so cannot change within it.
using RunIdentity = std::vector<std::string>;

/// After an error, or if the job is killed, any old file is whole.
void write_checkpoint(const std::string& path, const RunIdentity& identity, const ChainState& state);

/// Fails with Status::mismatch for another lattice or identity.
ChainState read_checkpoint(const std::string& path, const RunIdentity& identity, Lattice& lattice);

}  // namespace ql
