#pragma once

#include "comm/communicator.hpp"
#include "comm/mpi/support.hpp"

namespace ql::mpi {

/// Persistent messages between nodes, and within a node shared memory if the spec asks for one. Collective.
std::unique_ptr<HaloExchange> connect(Communicator& ranks, const OwnedComm& all, const OwnedComm& node,
                                      const HaloSpec& spec);

}  // namespace ql::mpi
