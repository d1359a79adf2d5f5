#pragma once

#include "comm/communicator.hpp"
#include "comm/mpi/alarm.hpp"

namespace ql::mpi {

/// What an exchange needs of its communicator.
struct Ranks {
  Communicator& comm;
  const OwnedComm& all;
  const OwnedComm& node;
  Alarm& alarm;
};

/// Persistent messages between nodes, and within a node shared memory if the spec asks for it. Collective.
std::unique_ptr<HaloExchange> connect(const Ranks& ranks, const HaloSpec& spec);

}  // namespace ql::mpi
