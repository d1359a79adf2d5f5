#include "comm/placement.hpp"

#include <hwloc.h>
#include <numaif.h>
#include <sched.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "arch/buffer.hpp"
#include "arch/cpu_memory.hpp"
#include "comm/memory_limits.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;

namespace {

constexpr std::size_t mib = 1 << 20;

CpuList cpus(int first, int count) {
  CpuList list(count);
  std::iota(list.begin(), list.end(), first);
  return list;
}

/// Builds a topology from an hwloc description such as "pack:2 l3:1 core:8 pu:2", or from the XML file at an
/// absolute path.
Topology synthetic_topology(const std::string& description) {
  hwloc_topology_t hwloc = nullptr;
  REQUIRE(hwloc_topology_init(&hwloc) == 0);
  const std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> owner(hwloc, hwloc_topology_destroy);
  const auto describe = description.starts_with('/') ? hwloc_topology_set_xml : hwloc_topology_set_synthetic;
  REQUIRE(describe(hwloc, description.c_str()) == 0);
  REQUIRE(hwloc_topology_load(hwloc) == 0);
  return topology_of(hwloc);
}

PlacementRequest threads(int count) { return {.threads = count}; }
PlacementRequest memory(MemoryPolicy policy) { return {.threads = {}, .memory = policy}; }

}  // namespace

TEST_CASE("on two sockets, threads follow the launcher's binding and the ranks on the node", "[comm]") {
  const Topology node = synthetic_topology("pack:2 [numa] l3:1(size=33554432) l2:8(size=1048576) core:1 pu:2");
  const CpuList all = cpus(0, 32);

  const Placement alone = plan_placement(node, std::vector(1, all), 0, {});
  CHECK(alone.threads == 16);
  CHECK(alone.cache_per_thread == mib);
  CHECK(alone.cache_per_rank == 64 * mib);
  CHECK(alone.oversubscription.empty());

  const Placement third_of_four = plan_placement(node, std::vector(4, all), 2, memory(MemoryPolicy::local));
  CHECK(third_of_four.threads == 4);
  CHECK(third_of_four.thread_cpus == std::vector<CpuList>{{16, 17}, {18, 19}, {20, 21}, {22, 23}});
  CHECK(third_of_four.cache_per_rank == 16 * mib);
  CHECK(third_of_four.memory_nodes == std::vector{1});

  CHECK(plan_placement(node, std::vector{cpus(0, 16), cpus(16, 16)}, 1, {}).threads == 8);
  CHECK(plan_placement(node, std::vector{cpus(0, 2), cpus(2, 2)}, 1, {}).threads == 1);
  CHECK(plan_placement(node, std::vector(1, all), 0, threads(2)).thread_cpus ==
        std::vector<CpuList>{{0, 1}, {16, 17}});
  CHECK(plan_placement(node, std::vector(1, all), 0, memory(MemoryPolicy::interleave)).memory_nodes ==
        std::vector{0, 1});
  CHECK(plan_placement(node, std::vector(4, all), 0, threads(8)).oversubscription.empty());
  CHECK(plan_placement(node, std::vector(4, all), 0, threads(9)).oversubscription ==
        "oversubscribed: 4 rank(s) of 9 thread(s) share 32 hardware thread(s)");
  CHECK_FALSE(plan_placement(node, std::vector(40, all), 39, {}).oversubscription.empty());
  REQUIRE_ERROR(QL_UNSUPPORTED, "no high-bandwidth",
                plan_placement(node, std::vector(1, all), 0, memory(MemoryPolicy::high_bandwidth)));
}

TEST_CASE("on Knights Landing, tiles share a cache and each quadrant has its high-bandwidth memory", "[comm]") {
  const Topology node = synthetic_topology(
      "pack:1 group:4 [numa(memory=25769803776)] [numa(memory=4294967296)] l2:8(size=1048576) core:2 pu:4");
  const std::vector quadrants{cpus(0, 64), cpus(64, 64), cpus(128, 64), cpus(192, 64)};

  const Placement fast = plan_placement(node, quadrants, 1, memory(MemoryPolicy::high_bandwidth));
  CHECK(fast.threads == 16);
  CHECK(fast.cache_per_thread == mib / 2);
  CHECK(fast.cache_per_rank == 8 * mib);
  CHECK(fast.memory_nodes == std::vector{3});
  CHECK(plan_placement(node, quadrants, 1, memory(MemoryPolicy::local)).memory_nodes == std::vector{2});

  const Placement doubled = plan_placement(node, quadrants, 0, threads(32));
  CHECK(doubled.cache_per_thread == mib / 4);
  CHECK(std::vector(doubled.thread_cpus.begin(), doubled.thread_cpus.begin() + 3) ==
        std::vector<CpuList>{{0}, {1}, {4}});
}

TEST_CASE("CXL, non-volatile and GPU memory are not taken for a rank's own", "[comm]") {
  const std::string kind = GENERATE("CXL-DRAM", "NVM", "GPUMemory", "");
  const auto object = [](std::string_view type, int index, int nodes, const std::string& more) {
    return fmt::format(
        R"(<object type="{0}" os_index="{1}" cpuset="0x1" complete_cpuset="0x1" nodeset="{2:#x}" )"
        R"(complete_nodeset="{2:#x}" {3}>)",
        type, index, nodes, more);
  };
  const test::TemporaryFile xml(
      R"(<?xml version="1.0"?><topology version="2.0">)" + object("Machine", 0, 3, "") +
      object("NUMANode", 0, 1, R"(local_memory="1048576"/)") +
      object("NUMANode", 1, 2,
             (kind.empty() ? "" : "subtype=\"" + kind + "\" ") + R"(local_memory="8388608"/)") +
      object("PU", 0, 3, "/") + "</object></topology>");
  const Topology node = synthetic_topology(xml.path());
  for (const MemoryPolicy policy : {MemoryPolicy::local, MemoryPolicy::interleave}) {
    const Placement placement = plan_placement(node, std::vector(1, cpus(0, 1)), 0, memory(policy));
    CHECK(placement.memory_nodes == std::vector{0});
    CHECK(placement.memory_per_rank == mib);
  }
}

TEST_CASE("a job's memory limit is the least of its control group and that group's ancestors", "[comm]") {
  const test::TemporaryFile root("");
  const auto write = [&](const std::string& path, const std::string& text) {
    std::filesystem::create_directories(std::filesystem::path(root.beside(path)).parent_path());
    std::ofstream(root.beside(path)) << text;
  };
  CHECK(cgroup_memory_limit(root.beside("")) == std::numeric_limits<std::size_t>::max());
  write("proc/self/cgroup", "0::/slurm/job/step\n");
  write("sys/fs/cgroup/slurm/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/slurm/job/memory.max", "5000\n");
  write("sys/fs/cgroup/slurm/memory.max", "7000\n");
  CHECK(cgroup_memory_limit(root.beside("")) == 5000);
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "3000\n");
  CHECK(cgroup_memory_limit(root.beside("")) == 3000);
}

TEST_CASE("pinning leaves the threads of an application's parallel region where they are", "[comm]") {
  const auto allowed = [] {
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    return CPU_COUNT(&set);
  };
  std::atomic<int> moved = 0;
  std::thread([&] {
#pragma omp parallel num_threads(2)
    {
      const int before = allowed();
      place_rank(*serial_communicator(), {.threads = 2, .pin = true});
      if (allowed() != before) ++moved;
    }
  }).join();
  CHECK(moved == 0);
}

TEST_CASE("a thread is pinned only on request", "[comm]") {
  const auto allowed_after = [](bool pin) {
    int count = 0;
    Placement placement;
    std::thread([&] {
      placement = place_rank(*serial_communicator(), {.threads = 1, .pin = pin});
      cpu_set_t set;
      sched_getaffinity(0, sizeof set, &set);
      count = CPU_COUNT(&set);
    }).join();
    return std::pair{count, placement};
  };
  cpu_set_t before;
  sched_getaffinity(0, sizeof before, &before);
  CHECK(allowed_after(false).first == CPU_COUNT(&before));
  const auto [count, placement] = allowed_after(true);
  CHECK(count == std::ssize(placement.thread_cpus[0]));
}

TEST_CASE("a memory policy reaches the pages, or is refused where the system has none", "[comm]") {
  int mode = -1;
  const auto place = [] { return place_rank(*serial_communicator(), memory(MemoryPolicy::interleave)); };
  const Buffer buffer(arch::cpu_memory, 4 * mib);
  if (get_mempolicy(&mode, nullptr, 0, nullptr, 0) != 0) {
    REQUIRE_ERROR(QL_UNSUPPORTED, "NUMA", place_memory(place(), {buffer.data(), buffer.bytes()}));
    return;
  }
  place_memory(place(), {buffer.data(), buffer.bytes()});
  REQUIRE(get_mempolicy(&mode, nullptr, 0, buffer.data() + 2 * mib, MPOL_F_ADDR) == 0);
  CHECK(mode == MPOL_INTERLEAVE);
}
