// With the alarm, a rank that cannot finish a collective call releases the ranks that wait for it.
#pragma once

#include <optional>

#include "comm/mpi/support.hpp"

namespace ql::mpi {

/// MPI cannot cancel a collective operation, so the communicator is of no further use once the alarm has
/// sounded.
class Alarm {
 public:
  explicit Alarm(const OwnedComm& comm) : comm_(comm) {}

  /// Sends the alarm to every other rank, unless it has sounded already. This allocates no memory.
  void raise(Status status) noexcept;
  /// Checks for another rank's alarm, and throws if the alarm has sounded. Every wait calls this, which also
  /// keeps the application's own messages moving.
  void listen();
  /// Throws if this rank already knows of an alarm. It makes no MPI call.
  void require_silent() const;
  bool has_sounded() const { return heard_.has_value(); }

 private:
  struct Cause {
    int rank;
    Status status;
  };

  const OwnedComm& comm_;
  std::optional<Cause> heard_;
};

}  // namespace ql::mpi
