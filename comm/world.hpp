// The World is all the ranks that were launched. Only Quarkline's own programs use it, never an application
// that calls the library.
#pragma once

#include <memory>

#include "comm/communicator.hpp"

namespace ql {

/// Initialises MPI if a launcher started this process as one of several, and finalises it on destruction. The
/// World must outlive everything that uses its communicator.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  const std::shared_ptr<Communicator>& comm() const { return comm_; }

  /// Fails if the launcher belongs to another MPI implementation, since every rank would then do all the work
  /// alone.
  void check_launch() const;

 private:
  std::shared_ptr<Communicator> comm_;
};

/// The MPI that this build uses, or "none".
std::string mpi_description();

}  // namespace ql
