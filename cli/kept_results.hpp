// A folder that keeps the result of each configuration, so that a stopped job can go on.
#pragma once

#include "cli/command.hpp"

namespace ql::cli {

/// Each result is a file of its own, whose name is a hash of everything that the result depends on. A file is
/// written atomically and is never replaced, so several jobs can share a folder. Everything here is collective.
class KeptResults {
 public:
  /// Makes the folder if it is missing. With an empty path, nothing is kept.
  KeptResults(Communicator& comm, std::string folder);

  /// Returns the result that is kept for this key. If there is none, it calls `measure` and keeps its result.
  /// Refuses a file that has the key's name but other contents.
  Json find_or_measure(const Json& key, FunctionRef<Json()> measure);

 private:
  /// Returns null if the file does not exist.
  Json read(const std::string& path, const Json& head) const;

  Communicator& comm_;
  std::string folder_;
};

}  // namespace ql::cli
