// What hwloc knows of a node, as plain data.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace ql {

/// Operating-system numbers of hardware threads, ascending.
using CpuList = std::vector<int>;

/// `other` is memory that the cores reach only slowly: CXL, non-volatile, or a GPU's.
enum class MemoryKind { ordinary, high_bandwidth, other };

struct Topology {
  struct Cache {
    CpuList cpus;
    std::size_t bytes;
  };
  struct MemoryNode {
    CpuList cpus;  ///< Those that it is local to.
    int number;
    MemoryKind kind;
    std::size_t bytes;
  };

  std::string cpu_model;
  std::vector<CpuList> cores;  ///< Neighbours follow one another.
  std::vector<Cache> second_level, last_level;
  std::vector<MemoryNode> memory_nodes;
};

/// As far as this process is allowed to use it.
const Topology& this_node();

/// From a description such as "pack:2 l3:1 core:8 pu:2", or from the absolute path of an XML file.
Topology synthetic_topology(const std::string& description);

/// Where the launcher, and OpenMP's places if there are any, let this process run.
CpuList current_binding();

/// Binds the calling thread to the union of every `stride`-th list. False if the system refuses.
bool bind_this_thread(std::span<const CpuList> lists, int stride);

}  // namespace ql
