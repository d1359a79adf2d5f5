// The halos of a device, where messages can only hold host memory.
#pragma once

#include <memory>

#include "comm/communicator.hpp"

namespace ql {

/// Faces are copied out and halos back in beside the device's kernels. Collective.
std::unique_ptr<HaloExchange> connect_through_cpu(Communicator& comm, const HaloSpec& spec);

}  // namespace ql
