// How a rank that cannot finish a collective call releases the ranks that wait for it.
#pragma once

#include <optional>

#include "comm/mpi/support.hpp"

namespace ql::mpi {

/// MPI cannot cancel a collective operation, so the communicator is of no further use once this has sounded.
class Alarm {
 public:
  explicit Alarm(const OwnedComm& comm) : comm_(comm) {}

  /// Tells every other rank, unless the alarm has sounded already. It allocates nothing.
  void raise(Status status) noexcept;
  /// Throws if it has sounded. Every wait calls this, which also keeps the application's own messages moving.
  void listen();
  /// The same, without asking MPI.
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
