// One block of memory for each rank of a node, which all of them can read and write.
//
// This is POSIX shared memory and not an MPI window, because Open MPI hangs in MPI_Win_allocate_shared when
// /dev/shm is full.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "comm/communicator.hpp"

namespace ql {

class NodeMemory {
 public:
  /// The blocks are zeroed and page-aligned. If any rank has no room for its block, every rank gets null.
  /// Collective.
  static std::unique_ptr<NodeMemory> create(Communicator& ranks, std::size_t bytes);

  std::byte* block(int node_rank) const { return blocks_[node_rank].get(); }

 private:
  std::vector<std::shared_ptr<std::byte>> blocks_;
};

}  // namespace ql
