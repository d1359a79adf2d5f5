// The checkpoint file, from which a run resumes. docs/generation.md gives the format. Reading and writing are
// collective.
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
/// A state holds the whole history. Once the history is larger than the links, rewriting it at each update
/// would make the cost of a run quadratic in its length. New links and rows are therefore appended, and the
/// file is rewritten only now and then.
class CheckpointWriter {
 public:
  CheckpointWriter(std::string path, RunIdentity identity)
      : path_(std::move(path)), identity_(std::move(identity)) {}

  /// Each state must continue the one before. The state of a finished run is never appended: it rewrites the
  /// file.
  void write(const ChainState& state, RunStage stage = RunStage::under_way);

 private:
  std::string path_;
  RunIdentity identity_;
  int rows_written_ = 0;
  /// The bytes of links that may still be appended.
  std::int64_t room_ = 0;
};

/// Fails with Status::mismatch if the checkpoint has another lattice or identity.
ChainState read_checkpoint(const std::string& path, const RunIdentity& identity, Lattice& lattice);

/// Reads the lattice extents from a checkpoint. This function is not collective.
Coord checkpoint_dims(const std::string& path);

}  // namespace ql
