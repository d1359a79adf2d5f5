// For our own programs, never for the library's hosts: all the ranks that were launched.
#pragma once

#include <memory>

#include "comm/communicator.hpp"

namespace ql {

/// Starts MPI if a launcher started this process as one of several, and ends it. Must outlive all that uses its
/// communicator.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  const std::shared_ptr<Communicator>& comm() const { return comm_; }

  /// Fails under the launcher of another MPI, where every rank would do all the work alone.
  void check_launch() const;

 private:
  std::shared_ptr<Communicator> comm_;
};

/// The MPI that this build uses, or "none".
std::string mpi_description();

}  // namespace ql
