// quarkline info: the back ends, and where threads and memory would go.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/tables.hpp"
#include "comm/world.hpp"

namespace ql::cli {
namespace {

/// Formats sorted numbers as ranges, as in "0-3,8".
std::string ranges_text(const std::vector<int>& numbers) {
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    runs.push_back(first == last ? fmt::format("{}", numbers[first])
                                 : fmt::format("{}-{}", numbers[first], numbers[last]));
  }
  return fmt::format("{}", fmt::join(runs, ","));
}

Json run_info(const Invocation& invocation) {
  Communicator& comm = *invocation.comm;
  const LatticeSettings settings = invocation.lattice_settings();
  const Placement placement = place_rank(comm, settings.placement);
  CpuList cpus;
  for (const CpuList& core : placement.cores) cpus.insert(cpus.end(), core.begin(), core.end());
  std::ranges::sort(cpus);

  const auto all_cpus = comm.gather(cpus, Communicator::Among::all);
  const auto all_nodes = comm.gather(placement.memory_nodes, Communicator::Among::all);
  const auto all_counts =
      comm.gather(std::array{placement.threads, placement.node_ranks}, Communicator::Among::all);
  Json ranks = Json::array();
  for (int rank = 0; rank < comm.size(); ++rank)
    ranks.push_back({{"rank", rank},
                     {"ranks_on_node", all_counts[rank][1]},
                     {"threads", all_counts[rank][0]},
                     {"cpus", ranges_text(all_cpus[rank])},
                     {"pinned", settings.placement.pin},
                     {"memory_nodes", all_nodes[rank].empty() ? "first touch" : ranges_text(all_nodes[rank])}});

  // Every rank gets the warning of the highest rank that has one.
  std::string warning = placement.oversubscription;
  comm.broadcast(warning, static_cast<int>(comm.maximum_of(warning.empty() ? 0 : comm.rank())));
  return {{"version", ql_version()},
          {"colours", abi::colours},
          {"backend", agreed_backend(comm, settings.backend).name},
          {"backends", usable_backends()},
          {"cpu", this_node().cpu_model},
          {"mpi", mpi_description()},
          {"ranks", comm.size()},
          {"threads", placement.threads},
          {"l2_bytes_per_thread", placement.cache_per_thread},
          {"last_level_bytes_per_rank", placement.cache_per_rank},
          {"placement", ranks},
          {"warnings", warning.empty() ? Json::array() : Json::array({warning})}};
}

void print_info(const Json& info) {
  Json head = info;
  head.erase("placement");
  head.erase("warnings");
  print_pairs(head);
  fmt::print("\n");
  print_table(info["placement"], 0);
  for (const Json& warning : info["warnings"]) fmt::print("\nwarning: {}\n", warning.get<std::string>());
}

}  // namespace

Command info_command() {
  return {"info",
          "Show the back ends, and the placement of threads and memory",
          {{&options::lattice}},
          {},
          run_info,
          print_info};
}

}  // namespace ql::cli
