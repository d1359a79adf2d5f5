// The halo exchange of a GPU, for an MPI that can send messages only from CPU memory.
#pragma once

#include <memory>

#include "comm/communicator.hpp"

namespace ql {

/// The exchange copies faces to CPU memory and halos back to the GPU, while the GPU's kernels run. Collective.
std::unique_ptr<HaloExchange> connect_through_cpu(Communicator& comm, const HaloSpec& spec);

}  // namespace ql
