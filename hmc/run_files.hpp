// The files of a run: its checkpoint, its log and its links.
#pragma once

#include <list>
#include <set>

#include "hmc/checkpoint.hpp"
#include "io/file_lock.hpp"
#include "io/gauge_writer.hpp"

namespace ql {

/// If a path is empty, the run does not write that file.
struct RunFileSettings {
  std::string checkpoint;
  int checkpoint_every = 1;
  std::string log;
  /// `out` is the path for the last links. Unless `save_every` is 0, each configuration whose number is a
  /// multiple of it is also saved, with its number in the name.
  std::string out;
  int save_every = 0;
  /// With Overwrite::on, the log and the links may also replace those of another run.
  WriteSettings write;
  /// The files that the run reads.
  std::vector<NamedPath> inputs;
  /// Whether the run begins from a numbered file in the series of `out`.
  bool continues_series = false;
};

/// Returns the number in a name that belongs to the series of `out`. For example, links.100.ildg gives 100 if
/// `out` is links.ildg.
std::optional<int> number_in_series(const std::string& path, const std::string& out);

/// Unless asked to overwrite, a run replaces only files of its own chain, which it recognises by their
/// contents. To make that possible, the checkpoint is written before the first line of the log and before any
/// links. Everything here is collective.
class RunFiles {
 public:
  /// Locks the files against other jobs.
  RunFiles(Lattice& lattice, const RunFileSettings& settings, const RunIdentity& identity);

  bool has_checkpoint() const { return has_checkpoint_; }

  /// Refuses if the run, within this many updates, would replace a file that is not its own. Otherwise it
  /// brings the files up to date with `state`.
  void begin(Chain& chain, const ChainState& state, int updates);
  /// Call this after each update.
  void record(Chain& chain, const ChainState& state);
  void finish(Chain& chain, const ChainState& state);

 private:
  std::vector<NamedPath> named_outputs() const;
  bool is_saved(int number) const { return settings_.save_every > 0 && number % settings_.save_every == 0; }
  /// The numbers of the files in the series that the run has yet to write, and whose names are already taken by
  /// an existing file, the log or the checkpoint.
  std::vector<int> numbers_at_risk(const ChainState& state) const;
  /// Refuses an existing log that the run may not replace. Returns the log's history if that belongs to this
  /// chain and is longer than the state's, and otherwise the state's history.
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
