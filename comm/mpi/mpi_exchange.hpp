#pragma once

#include "comm/communicator.hpp"
#include "comm/mpi/alarm.hpp"

namespace ql::mpi {

/// Sets up a halo exchange with persistent MPI messages. Ranks on one node use shared memory instead, if the
/// spec asks for it. Collective.
std::unique_ptr<HaloExchange> connect(Communicator& ranks, const OwnedComm& all, const OwnedComm& node,
                                      Alarm& alarm, const HaloSpec& spec);

}  // namespace ql::mpi
