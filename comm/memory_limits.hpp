// How much memory this process may use. Where there is no limit, each result is the largest size_t.
#pragma once

#include <cstddef>
#include <string>

namespace ql {

/// The least limit of the process's control group and its ancestors, in version 1 or 2. Batch systems and
/// containers set it. `root` stands before the paths /proc and /sys.
std::size_t cgroup_memory_limit(const std::string& root);

/// That limit on this machine, read once.
std::size_t job_memory_limit();

/// The limit of `ulimit -v`.
std::size_t address_space_limit();

/// Fails with Status::out_of_memory if this many more bytes for each of a node's ranks cannot fit, whatever
/// other processes give up. Linux would promise them all the same, and end the process when it wrote to them.
void require_room(std::size_t bytes, int node_ranks, const char* purpose);

}  // namespace ql
