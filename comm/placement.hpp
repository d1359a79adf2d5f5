// Where a rank's threads run and its memory lies.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "comm/topology.hpp"

namespace ql {

enum class MemoryPolicy { first_touch, local, interleave, high_bandwidth };

struct PlacementRequest {
  std::optional<int> threads;
  bool pin = false;
  MemoryPolicy memory = MemoryPolicy::first_touch;
};

struct Placement {
  PlacementRequest request;
  int threads = 1;
  int node_ranks = 1;
  /// This rank's share of its binding.
  std::vector<CpuList> cores;
  /// Where each thread goes if it is pinned.
  std::vector<CpuList> thread_cpus;
  /// Those that the memory policy names; none for first touch.
  std::vector<int> memory_nodes;
  std::size_t cache_per_thread = 0;  ///< Second-level.
  std::size_t cache_per_rank = 0;    ///< Last-level.
  std::size_t memory_per_rank = 0;   ///< An equal share of the node's or the job's, used or not.
  /// Empty unless threads outnumber hardware threads.
  std::string oversubscription;
};

/// Divides each core among the ranks that are bound to it. `bindings` has one entry per rank on the node.
Placement plan_placement(const Topology& topology, std::span<const CpuList> bindings, int node_rank,
                         const PlacementRequest& request);

/// Plans for this node, taking a missing thread count from OMP_NUM_THREADS, and pins if asked. Collective.
Placement place_rank(Communicator& comm, PlacementRequest request);

/// Applies the memory policy to the whole pages of a block that nothing has touched yet.
void place_memory(const Placement& placement, std::span<std::byte> block);

}  // namespace ql
