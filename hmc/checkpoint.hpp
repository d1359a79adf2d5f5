// The file from which a run goes on. docs/generation.md gives the format. Collective.
#pragma once

#include <string>
#include <vector>

#include "hmc/chain.hpp"

namespace ql {

/// The key=value words that say what a run samples and measures, and so cannot change within it.
using RunIdentity = std::vector<std::string>;

/// Writes one state after another to a file. After an error, or if the job is killed, the file still gives the
/// last state that was written whole.
///
/// A state holds the whole history. Once that outweighs the links, writing it again for each update would make
/// the cost of a run quadratic, so new links and rows are appended, and the file is rewritten only now and
/// then.
class CheckpointWriter {
 public:
  CheckpointWriter(std::string path, RunIdentity identity)
      : path_(std::move(path)), identity_(std::move(identity)) {}

  /// Each state must continue the one before. That of a finished run is never appended.
  void write(const ChainState& state, RunStage stage = RunStage::under_way);

 private:
  std::string path_;
  RunIdentity identity_;
  int rows_written_ = 0;
  /// The bytes of links that may still be appended.
  std::int64_t room_ = 0;
};

/// Fails with Status::mismatch for another lattice or identity.
ChainState read_checkpoint(const std::string& path, const RunIdentity& identity, Lattice& lattice);

/// The extents in a checkpoint, on this rank alone.
Coord checkpoint_dims(const std::string& path);

}  // namespace ql
