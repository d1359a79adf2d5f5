// These functions say how much memory this process may use. A limit that is not set is the largest size_t.
#pragma once

#include <cstddef>
#include <string>

namespace ql {

/// The lowest memory limit of the process's control group (cgroup, version 1 or 2) and its ancestors. Batch
/// systems and containers set such limits. `root` is put before the paths /proc and /sys.
std::size_t cgroup_memory_limit(const std::string& root);

/// The cgroup_memory_limit of this process, which is read only once.
std::size_t job_memory_limit();

/// The limit that `ulimit -v` sets.
std::size_t address_space_limit();

/// Fails with Status::out_of_memory if each of a node's ranks cannot have `bytes` more, even if other processes
/// freed their memory. Linux would grant such an allocation, and then kill the process when it wrote to the
/// memory.
void require_room(std::size_t bytes, int node_ranks, const char* purpose);

}  // namespace ql
