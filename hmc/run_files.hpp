// The files of a run: its checkpoint, its log and its links.
#pragma once

#include <list>
#include <set>

#include "hmc/checkpoint.hpp"
#include "io/file_lock.hpp"
#include "io/gauge_writer.hpp"

namespace ql {

/// An empty path means no such file.
struct RunFileSettings {
  std::string checkpoint;
  int checkpoint_every = 1;
  std::string log;
  /// Gets the last links. Those whose number is a multiple of `save_every`, unless that is 0, have their number
  /// in the name.
  std::string out;
  int save_every = 0;
  /// With Overwrite::on it also lets the log, and links, replace those of another run.
  WriteSettings write;
  /// The files that the run reads.
  std::vector<NamedPath> inputs;
  /// Whether it begins with a numbered file of the series of `out`.
  bool continues_series = false;
};

/// The number in a name such as links.100.ildg, if that is a name of the series of `out`, links.ildg.
std::optional<int> number_in_series(const std::string& path, const std::string& out);

/// Only files of the chain itself are replaced unasked. They are recognised by their contents, and for that the
/// checkpoint is written before the first line of the log and before any links. Everything here is collective.
class RunFiles {
 public:
  /// Locks the files against other jobs.
  RunFiles(Lattice& lattice, const RunFileSettings& settings, const RunIdentity& identity);

  bool has_checkpoint() const { return has_checkpoint_; }

  /// Refuses if any file that the run would write, up to this many updates, is not its own to replace. Then
  /// brings the files up to the state.
  void begin(Chain& chain, const ChainState& state, int updates);
  /// To be called after each update.
  void record(Chain& chain, const ChainState& state);
  void finish(Chain& chain, const ChainState& state);

 private:
  std::vector<NamedPath> named_outputs() const;
  bool is_saved(int number) const { return settings_.save_every > 0 && number % settings_.save_every == 0; }
  /// The numbered files of the series that exist or are otherwise named, and that the run has yet to write.
  std::vector<int> numbers_at_risk(const ChainState& state) const;
  /// The history in the log if that is of this chain, and otherwise that of the state.
  History check_log(const ChainState& state) const;
  void check_links(const std::string& path, const ChainOrigin& origin, const History& known);
  void save(Chain& chain, const ChainState& state, const std::string& path) const;

  Lattice& lattice_;
  const RunFileSettings& settings_;
  std::list<FileLock> locks_;
  bool has_checkpoint_ = false;
  CheckpointWriter checkpoint_;
  int updates_ = 0;
  /// The existing files of links that have been found to be this chain's.
  std::set<std::string> own_links_;
};

}  // namespace ql
