#include "comm/placement.hpp"

#include <numa.h>
#include <numaif.h>
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <iterator>
#include <memory>
#include <mutex>
#include <system_error>

#include "base/error.hpp"
#include "comm/memory_limits.hpp"
#include "comm/team.hpp"

namespace ql {
namespace {

/// The cache size per core that is assumed where the system reports no caches.
constexpr std::size_t usual_cache = std::size_t{512} << 10;

CpuList common(const CpuList& a, const CpuList& b) {
  CpuList both;
  std::ranges::set_intersection(a, b, std::back_inserter(both));
  return both;
}

bool overlap(const CpuList& a, const CpuList& b) { return !common(a, b).empty(); }

std::int64_t count_overlapping(std::span<const CpuList> lists, const CpuList& cpus) {
  return std::ranges::count_if(lists, [&](const CpuList& list) { return overlap(list, cpus); });
}

/// The bytes of these caches that belong to `cores`, if each cache is divided equally among the cores that use
/// it.
std::size_t cache_share(const Topology& topology, const std::vector<Topology::Cache>& caches,
                        std::span<const CpuList> cores) {
  std::size_t bytes = 0;
  for (const Topology::Cache& cache : caches)
    if (const auto mine = count_overlapping(cores, cache.cpus); mine > 0)
      bytes += cache.bytes * mine / std::max(mine, count_overlapping(topology.cores, cache.cpus));
  return bytes > 0 ? bytes : usual_cache * cores.size();
}

/// Spreads threads over the cores, and over a core's hardware threads only when they must share it.
std::vector<CpuList> spread(int threads, const std::vector<CpuList>& cores) {
  std::vector<CpuList> cpus;
  const int count = static_cast<int>(cores.size());
  for (int core = 0; core < count; ++core) {
    // Shares are counted from the end, so that thread 0 gets the first core even when there are cores to spare.
    const Range here = share(threads, count - 1 - core, count);
    const CpuList& siblings = cores[core];
    for (std::int64_t i = 0; i < here.end - here.begin; ++i)
      cpus.push_back(here.end - here.begin == 1 ? siblings : CpuList{siblings[i % siblings.size()]});
  }
  return cpus;
}

std::vector<int> memory_nodes(const Topology& topology, const std::vector<CpuList>& cores,
                              MemoryPolicy policy) {
  if (policy == MemoryPolicy::first_touch) return {};
  const auto beside_cores = [&](MemoryKind kind) {
    std::vector<int> found;
    for (const Topology::MemoryNode& node : topology.memory_nodes)
      if (node.kind == kind && count_overlapping(cores, node.cpus) > 0) found.push_back(node.number);
    return found;
  };
  std::vector<int> numbers;
  if (policy != MemoryPolicy::high_bandwidth) numbers = beside_cores(MemoryKind::ordinary);
  // Some processors, such as the A64FX, have only high-bandwidth memory.
  if (numbers.empty()) numbers = beside_cores(MemoryKind::high_bandwidth);
  if (numbers.empty())
    fail(Status::unsupported, "there is no {}memory node beside this rank's cores; use numa=first-touch",
         policy == MemoryPolicy::high_bandwidth ? "high-bandwidth " : "");
  return numbers;
}

/// Returns the binding that the launcher gave this process. It is saved before the first lattice pins its
/// threads, because the system then reports the pinned binding instead.
CpuList launcher_binding(bool about_to_pin) {
  static std::mutex mutex;
  static std::optional<CpuList> before_pinning;
  const std::scoped_lock lock(mutex);
  if (about_to_pin && !before_pinning) before_pinning = current_binding();
  return before_pinning ? *before_pinning : current_binding();
}

void pin(const Placement& placement) {
  std::atomic<bool> refused = false;
  Team(placement.threads).parallel([&](const Team::Member& member) {
    // Under a thread limit, one thread does several parts of the work, and may use the cores of all those
    // parts.
    if (!bind_this_thread(std::span(placement.thread_cpus).subspan(member.first_part), member.stride))
      refused = true;
  });
  if (refused) fail(Status::unsupported, "pin=on: the system refuses to bind threads");
}

}  // namespace

Placement plan_placement(const Topology& topology, std::span<const CpuList> bindings, int node_rank,
                         const PlacementRequest& request) {
  const CpuList& binding = bindings[node_rank];
  std::vector<CpuList> bound;
  std::int64_t cpus = 0;
  for (const CpuList& core : topology.cores)
    if (overlap(core, binding)) cpus += std::ssize(bound.emplace_back(common(core, binding)));
  if (bound.empty()) cpus = std::ssize(bound.emplace_back(binding));

  const int sharers = static_cast<int>(count_overlapping(bindings, binding));
  const int turn = static_cast<int>(count_overlapping(bindings.first(node_rank), binding));
  const Range mine = share(std::ssize(bound), turn, sharers);

  Placement placement;
  placement.request = request;
  placement.node_ranks = static_cast<int>(bindings.size());
  placement.cores.assign(bound.begin() + mine.begin, bound.begin() + std::max(mine.end, mine.begin + 1));
  // The default is rounded down, so that ranks that wait for one another have equally many threads.
  placement.threads = request.threads.value_or(std::max(static_cast<int>(bound.size()) / sharers, 1));
  placement.thread_cpus = spread(placement.threads, placement.cores);
  placement.memory_nodes = memory_nodes(topology, placement.cores, request.memory);

  const auto busy =
      std::span(placement.cores).first(std::min<std::size_t>(placement.threads, placement.cores.size()));
  placement.cache_per_thread = cache_share(topology, topology.second_level, busy) / placement.threads;
  placement.cache_per_rank = cache_share(topology, topology.last_level, busy);
  for (const Topology::MemoryNode& node : topology.memory_nodes)
    if (node.kind != MemoryKind::other) placement.memory_per_rank += node.bytes / bindings.size();
  if (std::int64_t{sharers} * placement.threads > cpus)
    placement.oversubscription =
        fmt::format("oversubscribed: {} rank(s) of {} thread(s) share {} hardware thread(s)", sharers,
                    placement.threads, cpus);
  return placement;
}

Placement place_rank(Communicator& comm, PlacementRequest request) {
  if (!request.threads && std::getenv("OMP_NUM_THREADS") != nullptr) request.threads = omp_get_max_threads();
  // Inside an application's parallel region, the application places the threads. Pinning here would send them
  // all to the same core.
  request.pin = request.pin && omp_in_parallel() == 0;
  CpuList binding;
  comm.together([&] { binding = launcher_binding(request.pin); });
  const std::vector<CpuList> bindings = comm.gather(binding, Communicator::Among::node);
  Placement placement;
  comm.together([&] {
    if (request.memory != MemoryPolicy::first_touch && numa_available() < 0)
      fail(Status::unsupported, "this system has no NUMA policies; use numa=first-touch");
    placement = plan_placement(this_node(), bindings, comm.node_rank(), request);
    placement.memory_per_rank =
        std::min({placement.memory_per_rank, job_memory_limit() / bindings.size(), address_space_limit()});
    if (request.pin) pin(placement);
  });
  return placement;
}

void place_memory(const Placement& placement, std::span<std::byte> block) {
  if (placement.memory_nodes.empty()) return;
  const auto page = static_cast<std::size_t>(numa_pagesize());
  void* start = block.data();
  std::size_t bytes = block.size();
  if (std::align(page, page, start, bytes) == nullptr) return;

  const std::unique_ptr<bitmask, decltype(&numa_bitmask_free)> nodes(numa_allocate_nodemask(),
                                                                     numa_bitmask_free);
  for (const int node : placement.memory_nodes) numa_bitmask_setbit(nodes.get(), node);
  // This uses the system call directly, because libnuma's own wrappers print their errors.
  const int mode = placement.request.memory == MemoryPolicy::interleave ? MPOL_INTERLEAVE : MPOL_BIND;
  if (mbind(start, bytes / page * page, mode, nodes->maskp, nodes->size + 1, 0) != 0)
    fail(Status::unsupported, "the system refuses the NUMA policy: {}", std::generic_category().message(errno));
}

}  // namespace ql
