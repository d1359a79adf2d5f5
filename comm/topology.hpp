// What hwloc knows of a node, as plain data.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace ql {

/// Operating-system numbers of hardware threads, ascending.
using CpuList = std::vector<int>;

struct Topology {
  struct Cache {
    CpuList cpus;
    std::size_t bytes;
  };
  struct MemoryNode {
    CpuList cpus;  ///< Those that it is local to.
    int number;
    bool high_bandwidth;
    std::size_t bytes;
  };

  std::string cpu_model;
  std::vector<CpuList> cores;  ///< Neighbours follow one another.
  std::vector<Cache> second_level, last_level;
  std::vector<MemoryNode> memory_nodes;
};

/// As far as this process is allowed to use it.
const Topology& this_node();

/// From a description such as "pack:2 l3:1 core:8 pu:2".
Topology synthetic_topology(const std::string& description);

/// Where the launcher, and OpenMP's places if there are any, let this process run.
CpuList current_binding();

/// Binds the calling thread. False if the system refuses.
bool bind_this_thread(const CpuList& cpus);

}  // namespace ql
