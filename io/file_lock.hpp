// Keeps two jobs from writing the same files.
#pragma once

#include <string>

#include "base/log.hpp"
#include "comm/communicator.hpp"

namespace ql {

/// Rank 0 locks a separate file NAME.lock, since NAME itself is replaced by renaming. The system releases the
/// lock however the job ends, so a lock file that a killed job has left behind blocks nothing.
class FileLock {
 public:
  /// Fails if another job holds the lock. Collective.
  FileLock(Communicator& comm, const std::string& path, const Log& log);

 private:
  struct Held {
    std::string path;
    int descriptor = -1;
    ~Held();
  };

  /// Returns false if the file system has no locks.
  bool take(const std::string& name);

  Held held_;
};

}  // namespace ql
