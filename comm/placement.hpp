// Decides on which cores a rank's threads run, and in which NUMA nodes its memory lies.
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
  /// With a GPU `threads` is one, and these are the threads for the work that stays on the CPU.
  int cpu_threads = 1;
  int node_ranks = 1;
  /// This rank's share of the cores that it is bound to. Each entry lists the hardware threads of one core.
  std::vector<CpuList> cores;
  /// The hardware threads to which each thread is bound, if threads are pinned.
  std::vector<CpuList> thread_cpus;
  /// The NUMA nodes that the memory policy selects. The list is empty for first touch.
  std::vector<int> memory_nodes;
  std::size_t cache_per_thread = 0;  ///< Bytes of second-level cache.
  std::size_t cache_per_rank = 0;    ///< Bytes of last-level cache.
  /// An equal share of the node's memory or of the job's limit, whether or not it is in use.
  std::size_t memory_per_rank = 0;
  /// A warning if threads outnumber hardware threads, and otherwise empty.
  std::string oversubscription;
};

/// Divides the cores among the ranks that are bound to them. `bindings` has one entry per rank on the node.
Placement plan_placement(const Topology& topology, std::span<const CpuList> bindings, int node_rank,
                         const PlacementRequest& request);

/// Plans this rank's placement on this node, and pins its threads if asked. If the request has no thread count,
/// OMP_NUM_THREADS supplies it where that is set. Collective.
Placement place_rank(Communicator& comm, PlacementRequest request);

/// Applies the memory policy to the whole pages of a block that nothing has touched yet.
void place_memory(const Placement& placement, std::span<std::byte> block);

}  // namespace ql
