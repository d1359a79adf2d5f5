// Repeats the tables of S. Dürr's talk on the Brillouin and Wilson operators with many right-hand sides, and
// shows his figures beside ours.
#include <map>

#include "kernels/abi/brillouin.hpp"
#include "perf/machine.hpp"
#include "perf/suites.hpp"

namespace ql {
namespace {

/// Maps the number that a table varies, such as the thread count, to GFLOP/s.
using Series = std::map<int, double>;

/// The published rates of one operator in one precision, on 32^3x64 with 12 sources, for each thread count.
struct PublishedThreads {
  std::string_view action;
  Precision precision;
  Series knights_landing, core_i7;
};

std::vector<PublishedThreads> published_threads() {
  return {{"brillouin",
           Precision::f32,
           {{1, 5.2}, {64, 301.4}, {128, 326.4}, {256, 356.7}, {512, 357.1}},
           {{1, 23.6}, {2, 46.0}, {4, 94.8}, {6, 140.3}, {12, 160.1}, {24, 159.2}}},
          {"brillouin",
           Precision::f64,
           {{1, 3.6}, {64, 199.8}, {128, 238.6}, {256, 270.7}, {512, 271.8}},
           {{1, 14.6}, {2, 28.9}, {4, 56.3}, {6, 79.7}, {12, 91.1}, {24, 92.3}}},
          {"wilson",
           Precision::f32,
           {{1, 2.9}, {64, 167.2}, {128, 202.9}, {256, 223.9}, {512, 225.2}},
           {{1, 16.1}, {2, 30.8}, {4, 56.0}, {6, 65.5}, {12, 73.2}, {24, 73.2}}},
          {"wilson",
           Precision::f64,
           {{1, 2.2}, {64, 120.1}, {128, 142.5}, {256, 134.9}, {512, 134.2}},
           {{1, 9.8}, {2, 18.0}, {4, 32.5}, {6, 39.9}, {12, 38.7}, {24, 38.6}}}};
}

Figure::Value figure_at(const Series& series, int key) {
  return series.contains(key) ? series.at(key) : Figure::Value{};
}

/// Whether a workload's links and spinors take at most two thirds of the memory. Each is counted both in 64
/// bits and in the kernel's precision.
bool fits(const BenchSetup& setup, const Placement& placement) {
  const Precision precision = setup.workload.precision;
  const auto with_wide_copy = [&](int numbers) {
    return static_cast<double>(block_bytes(Precision::f64, numbers) + block_bytes(precision, numbers));
  };
  const int matrices =
      setup.workload.action->kernels == KernelFamily::brillouin ? abi::brillouin_links : abi::directions;
  const double site = with_wide_copy((matrices + axes) * abi::matrix_size) +
                      2 * setup.workload.sources * with_wide_copy(abi::spinor_size);
  const double bytes = site * static_cast<double>(volume(setup.dims)) / setup.comm->size();
  return setup.comm->maximum_of(bytes / static_cast<double>(placement.memory_per_rank)) <= 2.0 / 3;
}

}  // namespace

std::vector<BenchRow> bench_multi_source(const BenchSetup& setup) {
  const Placement placement = place_rank(*setup.comm, setup.lattice.placement);
  const auto most_threads = static_cast<int>(setup.comm->maximum_of(placement.threads));
  std::vector<BenchRow> rows;
  // If this machine or this build cannot run a case, its row has only the talk's figures.
  const auto add = [&](const char* table, const BenchSetup& varied, int colours, Figure::Value knights_landing,
                       Figure::Value core_i7 = {}) {
    const int threads = varied.lattice.placement.threads.value_or(most_threads);
    Figure::Value gflops;
    Figure::Value gbs;
    Figure::Value share;
    Timed timed;
    if (threads <= most_threads && colours == abi::colours && fits(varied, placement)) {
      Lattice lattice(varied.dims, varied.lattice, varied.comm);
      const KernelRate rate = Workload(lattice, varied.workload).measure(varied.budget);
      gflops = rate.gflops;
      gbs = rate.gbs;
      timed = {rate.seconds, rate.watts};
      share = rate.gflops / peak_gflops(lattice, varied.workload.precision);
    }
    rows.push_back(with_energy({{"table", table},
                                {"action", std::string(varied.workload.action->name)},
                                {"precision", bits(varied.workload.precision)},
                                {"lattice", extents_text(varied.dims)},
                                {"threads", threads},
                                {"count", varied.workload.sources},
                                {"colours", colours},
                                {"gflops", gflops},
                                {"gbs", gbs},
                                {"fraction_of_peak", share},
                                {"paper_knl", std::move(knights_landing)},
                                {"paper_i7", std::move(core_i7)}},
                               timed));
  };

  BenchSetup usual = setup;
  usual.workload = {
      .kernel = Kernel::full, .precision = Precision::f32, .sources = 12, .action = &action_named("brillouin")};

  for (const PublishedThreads& paper : published_threads()) {
    Series counts = paper.core_i7;
    counts.insert(paper.knights_landing.begin(), paper.knights_landing.end());
    counts.try_emplace(most_threads);
    BenchSetup varied = usual;
    varied.workload.action = &action_named(paper.action);
    varied.workload.precision = paper.precision;
    for (const auto& entry : counts) {
      const int threads = varied.lattice.placement.threads.emplace(entry.first);
      add("threads", varied, abi::colours, figure_at(paper.knights_landing, threads),
          figure_at(paper.core_i7, threads));
    }
  }

  // The talk's other tables are for Knights Landing with 256 threads, and its last two are on 24^3x48.
  for (const auto& [extent, gflops] : Series{{12, 350}, {16, 350}, {20, 360}, {24, 359}, {32, 357}}) {
    BenchSetup varied = usual;
    varied.dims = {extent, extent, extent, 2 * extent};
    if (!setup.dims_given || volume(varied.dims) <= volume(setup.dims))
      add("volume", varied, abi::colours, gflops);
  }
  for (const auto& [sources, gflops] : Series{{6, 209}, {12, 360}, {24, 558}, {96, 588}}) {
    BenchSetup varied = usual;
    varied.workload.sources = sources;
    add("sources", varied, abi::colours, gflops);
  }
  for (const auto& [colours, gflops] : Series{{2, 356}, {3, 360}, {4, 641}, {5, 488}, {6, 779}}) {
    BenchSetup varied = usual;
    varied.workload.sources = abi::spins * colours;
    add("colours", varied, colours, gflops);
  }
  return rows;
}

}  // namespace ql
