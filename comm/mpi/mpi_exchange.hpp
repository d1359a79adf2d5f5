#pragma once

#include "comm/communicator.hpp"
#include "comm/mpi/alarm.hpp"

namespace ql::mpi {

/// The parts of the MPI communicator that a halo exchange needs.
struct Ranks {
  Communicator& comm;
  const OwnedComm& all;
  const OwnedComm& node;
  Alarm& alarm;
};

/// Sets up a halo exchange with persistent MPI messages. Ranks on one node use shared memory instead, if the
/// spec asks for it. Collective.
std::unique_ptr<HaloExchange> connect(const Ranks& ranks, const HaloSpec& spec);

}  // namespace ql::mpi
