// The cores, caches and memory of a node, as hwloc reports them, in plain structs.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

struct hwloc_topology;

namespace ql {

/// A list of hardware threads, by their operating-system numbers in ascending order.
using CpuList = std::vector<int>;

/// `other` is memory that the cores reach only slowly: CXL, non-volatile, or a GPU's.
enum class MemoryKind { ordinary, high_bandwidth, other };

struct Topology {
  struct Cache {
    CpuList cpus;
    std::size_t bytes;
  };
  struct MemoryNode {
    CpuList cpus;  ///< The hardware threads to which this memory is local.
    int number;
    MemoryKind kind;
    std::size_t bytes;
  };

  std::string cpu_model;
  std::vector<CpuList> cores;  ///< Cores that are close in the hardware are adjacent in this list.
  std::vector<Cache> second_level, last_level;
  std::vector<MemoryNode> memory_nodes;
};

/// Summarises a topology that hwloc has loaded.
Topology topology_of(hwloc_topology* hwloc);

/// The topology of this node, restricted to what this process is allowed to use.
const Topology& this_node();

/// The hardware threads on which the launcher lets this process run, together with OpenMP's places if there are
/// any.
CpuList current_binding();

/// Binds the calling thread to the union of every `stride`-th list. Returns false if the system refuses.
bool bind_this_thread(std::span<const CpuList> lists, int stride);

}  // namespace ql
