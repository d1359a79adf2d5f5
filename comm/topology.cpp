#include "comm/topology.hpp"

#include <hwloc.h>
#include <omp.h>

#include <memory>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ql {
namespace {

using Hwloc = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Hwloc load() {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) throw std::bad_alloc();
  Hwloc hwloc(raw, hwloc_topology_destroy);
  // By default hwloc would move the application's thread from core to core, to run CPUID on each.
  hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(raw) != 0)
    fail(Status::unsupported, "hwloc cannot read the topology of this machine");
  return hwloc;
}

hwloc_topology_t this_hwloc() {
  static const Hwloc hwloc = load();
  return hwloc.get();
}

CpuList listed(hwloc_const_bitmap_t set) {
  CpuList cpus;
  for (int cpu = hwloc_bitmap_first(set); cpu >= 0; cpu = hwloc_bitmap_next(set, cpu)) cpus.push_back(cpu);
  return cpus;
}

std::vector<hwloc_obj_t> objects(hwloc_topology_t hwloc, hwloc_obj_type_t type) {
  std::vector<hwloc_obj_t> found;
  for (hwloc_obj_t object = nullptr; (object = hwloc_get_next_obj_by_type(hwloc, type, object)) != nullptr;)
    found.push_back(object);
  return found;
}

std::vector<Topology::Cache> caches(hwloc_topology_t hwloc, hwloc_obj_type_t type) {
  std::vector<Topology::Cache> found;
  for (hwloc_obj_t cache : objects(hwloc, type))
    found.push_back({listed(cache->cpuset), cache->attr->cache.size});
  return found;
}

/// Where hwloc does not name the kind, the lowest-numbered NUMA node of a set of cores is their ordinary
/// memory, since Linux numbers nodes that way. A smaller node of the same cores is taken to be on-package
/// memory.
MemoryKind kind_of(hwloc_obj_t node, const std::vector<hwloc_obj_t>& nodes) {
  if (node->subtype != nullptr) {
    const std::string_view kind = node->subtype;
    if (kind == "MCDRAM" || kind == "HBM") return MemoryKind::high_bandwidth;
    return kind == "DRAM" ? MemoryKind::ordinary : MemoryKind::other;
  }
  for (hwloc_obj_t first : nodes) {
    if (first->os_index >= node->os_index || hwloc_bitmap_isincluded(first->cpuset, node->cpuset) == 0 ||
        hwloc_bitmap_iszero(first->cpuset) != 0)
      continue;
    const bool on_package = hwloc_bitmap_isequal(first->cpuset, node->cpuset) != 0 &&
                            first->attr->numanode.local_memory > node->attr->numanode.local_memory;
    return on_package ? MemoryKind::high_bandwidth : MemoryKind::other;
  }
  return MemoryKind::ordinary;
}

}  // namespace

Topology topology_of(hwloc_topology_t hwloc) {
  Topology topology;
  for (hwloc_obj_t package : objects(hwloc, HWLOC_OBJ_PACKAGE))
    if (const char* model = hwloc_obj_get_info_by_name(package, "CPUModel"))
      topology.cpu_model = trimmed(model);
  const auto cores = objects(hwloc, HWLOC_OBJ_CORE);
  for (hwloc_obj_t core : cores.empty() ? objects(hwloc, HWLOC_OBJ_PU) : cores)
    topology.cores.push_back(listed(core->cpuset));
  topology.second_level = caches(hwloc, HWLOC_OBJ_L2CACHE);
  topology.last_level = caches(hwloc, HWLOC_OBJ_L3CACHE);
  if (topology.last_level.empty()) topology.last_level = topology.second_level;
  const auto nodes = objects(hwloc, HWLOC_OBJ_NUMANODE);
  for (hwloc_obj_t node : nodes)
    topology.memory_nodes.push_back({listed(node->cpuset), static_cast<int>(node->os_index),
                                     kind_of(node, nodes), node->attr->numanode.local_memory});
  return topology;
}

const Topology& this_node() {
  static const Topology topology = topology_of(this_hwloc());
  return topology;
}

CpuList current_binding() {
  const Bitmap binding(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  if (!binding) throw std::bad_alloc();
  if (hwloc_get_cpubind(this_hwloc(), binding.get(), HWLOC_CPUBIND_PROCESS) != 0)
    hwloc_bitmap_copy(binding.get(), hwloc_topology_get_allowed_cpuset(this_hwloc()));
  // Under OMP_PROC_BIND the runtime has already narrowed the first thread to one place.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    CpuList cpus(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cpus.data());
    for (const int cpu : cpus) hwloc_bitmap_set(binding.get(), cpu);
  }
  return listed(binding.get());
}

bool bind_this_thread(std::span<const CpuList> lists, int stride) {
  const Bitmap set(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  if (!set) return false;
  for (std::size_t i = 0; i < lists.size(); i += stride)
    for (const int cpu : lists[i]) hwloc_bitmap_set(set.get(), cpu);
  return hwloc_set_cpubind(this_hwloc(), set.get(), HWLOC_CPUBIND_THREAD) == 0;
}

}  // namespace ql
