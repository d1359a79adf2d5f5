#include "comm/memory_limits.hpp"

#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ql {
namespace {

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

std::size_t least_up_from(const std::string& mount, std::filesystem::path group, const char* file) {
  std::size_t least = unlimited;
  for (;; group = group.parent_path()) {
    // Version 2 writes "max" for no limit.
    if (std::size_t limit = 0; std::ifstream(mount + (group / file).string()) >> limit)
      least = std::min(least, limit);
    if (!group.has_relative_path()) return least;
  }
}

}  // namespace

std::size_t cgroup_memory_limit(const std::string& root) {
  std::size_t least = unlimited;
  std::ifstream groups(root + "/proc/self/cgroup");
  // A line is "hierarchy:controllers:path", with no controllers in version 2.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (controllers.empty())
      least = std::min(least, least_up_from(root + "/sys/fs/cgroup", path, "memory.max"));
    if (std::ranges::count(split(controllers, ","), "memory") > 0)
      least = std::min(least, least_up_from(root + "/sys/fs/cgroup/memory", path, "memory.limit_in_bytes"));
  }
  return least;
}

std::size_t job_memory_limit() {
  static const std::size_t limit = cgroup_memory_limit("");
  return limit;
}

std::size_t address_space_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : unlimited;
}

void require_room(std::size_t bytes, int node_ranks, const char* purpose) {
  constexpr std::size_t mib = 1 << 20;
  // For a small allocation, reading the operating system's counts would cost more than the allocation itself.
  if (bytes < mib) return;
  struct sysinfo machine{};
  if (sysinfo(&machine) != 0) return;
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::size_t in_files = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> in_files;
  const auto left = [](std::size_t limit, std::size_t pages) {
    return limit - std::min(limit, pages * getpagesize());
  };
  const std::size_t physical = std::min<std::size_t>(machine.totalram * machine.mem_unit, job_memory_limit()) +
                               machine.totalswap * machine.mem_unit;
  const std::size_t room =
      std::min(left(physical, resident - in_files) / node_ranks, left(address_space_limit(), mapped));
  if (bytes > room)
    fail(Status::out_of_memory,
         "out of memory: cannot allocate {:.1f} MiB for {}, since this process has room for {} MiB",
         static_cast<double>(bytes) / mib, purpose, room / mib);
}

}  // namespace ql
