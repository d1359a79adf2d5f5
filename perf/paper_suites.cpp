// Repeats the benchmarks of three papers, and shows their figures beside ours.
#include <array>

#include "perf/machine.hpp"
#include "perf/suites.hpp"

namespace ql {
namespace {

WorkloadSettings wilson_cg() { return {.kernel = Kernel::schur, .solve = Solve::cg}; }

/// Table 1 of P. Vranas et al., "The BlueGene/L Supercomputer and Quantum ChromoDynamics" (SC 2006). It gives
/// the per cent of peak for each local lattice of one core.
struct PublishedLatency {
  Coord per_core;
  double hop, hop_with_halos, cg;
};
constexpr std::array<PublishedLatency, 6> blue_gene_l{{
    {{2, 2, 2, 2}, 31.5, 12.6, 13.1},
    {{4, 2, 2, 2}, 28.2, 15.4, 15.3},
    {{4, 4, 4, 4}, 25.9, 15.6, 15.4},
    {{8, 4, 4, 4}, 27.1, 19.5, 18.7},
    {{8, 8, 4, 4}, 27.1, 19.7, 18.8},
    {{16, 4, 4, 4}, 27.8, 20.3, 19.0},
}};

/// Tables 2 to 5 of H. Kobayashi et al., on lattice QCD for the Xeon Phi (2015). They give the GFLOP/s of one
/// card on 32^3 x T, where T is each of these extents. Figure 4 has no numbers, and no run without its feature.
constexpr std::array xeon_phi_extents{12, 24, 32};
struct PublishedFeature {
  const char* table;
  const char* feature;
  Solve solve;
  std::array<double, xeon_phi_extents.size()> off{}, on{};
};
constexpr std::array<PublishedFeature, 5> xeon_phi{{
    {"2", "compression", Solve::none, {79, 85, 88}, {86, 94, 93}},
    {"3", "prefetch", Solve::none, {63, 69, 69}, {86, 94, 93}},
    {"4", "stream_stores", Solve::none, {79, 85, 85}, {86, 94, 93}},
    {"5", "compression", Solve::cg, {68, 75, 77}, {75, 83, 83}},
    {"figure 4", "10 shifts", Solve::multishift},
}};

/// Times the Dslash, or a clover solve, in 64 bits. Compression, prefetch and streaming stores are all on,
/// except for the one that `without` names.
KernelRate xeon_phi_rate(BenchSetup setup, Solve solve, std::string_view without) {
  setup.workload = {.kernel = solve == Solve::none ? Kernel::hop : Kernel::schur,
                    .solve = solve,
                    .action = &action_named(solve == Solve::none ? "wilson" : "clover"),
                    .compression = without == "compression" ? Compression::off : Compression::where_exact};
  setup.lattice.tuning[Precision::f64].prefetch = without != "prefetch";
  setup.lattice.tuning[Precision::f64].stream_stores = without != "stream_stores";
  Lattice lattice(setup.dims, setup.lattice, setup.comm);
  return Workload(lattice, setup.workload).measure(setup.budget);
}

/// Tables 4 and 6 of J. Doi, on lattice QCD for Blue Gene/P (SC 2007): per cent of peak on 32^4 and 512 nodes.
struct PublishedMode {
  const char* mode;
  double dirac, cg;
};
constexpr std::array<PublishedMode, 3> blue_gene_p{{
    {"ranks", 33.30, 26.16},
    {"outer-loop threads", 27.32, 21.12},
    {"inner-loop threads", 31.39, 24.55},
}};

BenchRow threading_row(const BenchSetup& setup, const PublishedMode& paper) {
  Lattice lattice(setup.dims, setup.lattice, setup.comm);
  const double peak = peak_gflops(lattice, Precision::f64);
  const KernelRate rate = Workload(lattice, {.kernel = Kernel::full}).measure(setup.budget);
  return with_energy({{"mode", paper.mode},
                      {"ranks", setup.comm->size()},
                      {"threads", lattice.team().threads()},
                      {"gflops", rate.gflops},
                      {"gbs", rate.gbs},
                      {"fraction_of_peak", rate.gflops / peak},
                      {"paper", paper.dirac / 100},
                      {"cg", Workload(lattice, wilson_cg()).measure(setup.budget).gflops / peak},
                      {"cg_paper", paper.cg / 100}},
                     rate);
}

}  // namespace

std::vector<BenchRow> bench_latency(const BenchSetup& setup) {
  // As in the paper, each core is a rank.
  LatticeSettings alone = setup.lattice;
  alone.placement.threads = 1;
  alone.ranks.reset();
  alone.partition = {};
  LatticeSettings joined = alone;
  const Coord grid = joined.ranks.emplace(growing_grid(setup.comm->size()));
  joined.partition = {true, true, true, true};

  std::vector<BenchRow> rows;
  for (const PublishedLatency& paper : blue_gene_l) {
    Lattice own(paper.per_core, alone);
    Lattice shared(paper.per_core * grid, joined, setup.comm);
    const double peak = peak_gflops(shared, Precision::f64);
    std::array<double, 1> without{Workload(own, {}).measure(setup.budget).gflops};
    setup.comm->sum(without);
    const KernelRate rate = Workload(shared, {}).measure(setup.budget);
    rows.push_back(with_energy({{"per_core", extents_text(paper.per_core)},
                                {"gflops", rate.gflops},
                                {"gbs", rate.gbs},
                                {"fraction_of_peak", rate.gflops / peak},
                                {"paper", paper.hop_with_halos / 100},
                                {"no_halos", without[0] / peak},
                                {"no_halos_paper", paper.hop / 100},
                                {"cg", Workload(shared, wilson_cg()).measure(setup.budget).gflops / peak},
                                {"cg_paper", paper.cg / 100}},
                               rate));
  }
  return rows;
}

std::vector<BenchRow> bench_xeon_phi(const BenchSetup& setup) {
  std::vector<BenchRow> rows;
  const double peak = peak_gflops(Lattice(setup.dims, setup.lattice, setup.comm), Precision::f64);
  for (std::size_t i = 0; i < (setup.dims_given ? 1 : xeon_phi_extents.size()); ++i) {
    BenchSetup sized = setup;
    if (!setup.dims_given) sized.dims = {32, 32, 32, xeon_phi_extents[i]};
    for (const PublishedFeature& paper : xeon_phi) {
      const bool compares = paper.solve != Solve::multishift;
      const auto published = [&](double figure) {
        return compares && !setup.dims_given ? figure : Figure::Value{};
      };
      const KernelRate rate = xeon_phi_rate(sized, paper.solve, "");
      rows.push_back(
          with_energy({{"table", paper.table},
                       {"feature", paper.feature},
                       {"lattice", extents_text(sized.dims)},
                       {"gflops", rate.gflops},
                       {"gbs", rate.gbs},
                       {"fraction_of_peak", rate.gflops / peak},
                       {"gflops_without",
                        compares ? xeon_phi_rate(sized, paper.solve, paper.feature).gflops : Figure::Value{}},
                       {"paper", published(paper.on[i])},
                       {"paper_without", published(paper.off[i])}},
                      rate));
    }
  }
  return rows;
}

std::vector<BenchRow> bench_threading(const BenchSetup& setup) {
  Communicator& comm = *setup.comm;
  const Placement placement = place_rank(comm, setup.lattice.placement);
  if (comm.maximum_of(comm.size() - placement.node_ranks) > 0) refuse("the threading suite runs on one node");
  const int cores = comm.size() > 1 ? comm.size() : placement.threads;

  std::vector<BenchRow> rows;
  BenchSetup ranks = setup;
  ranks.lattice.placement.threads = 1;
  if (comm.size() > 1) rows.push_back(threading_row(ranks, blue_gene_p[0]));

  BenchSetup outer = setup;
  outer.comm = serial_communicator();
  outer.lattice.ranks.reset();
  outer.lattice.placement.threads = cores;
  outer.lattice.tuning.slabs = cores;
  // With one slab and whole extents in z, the threads' shares are strips in y, the innermost loop over rows.
  BenchSetup inner = outer;
  inner.lattice.tuning.slabs = 1;
  inner.lattice.tuning.block_z = max_extent;
  inner.lattice.tuning.block_y = std::max(Lattice(setup.dims, outer.lattice).group().cell()[1] / cores, 1);
  comm.together([&] {
    try {
      if (comm.rank() == 0) rows.push_back(threading_row(outer, blue_gene_p[1]));
      if (comm.rank() == 0) rows.push_back(threading_row(inner, blue_gene_p[2]));
    } catch (...) {
      comm.sleep_until_all_arrive();
      throw;
    }
    comm.sleep_until_all_arrive();
  });
  return rows;
}

}  // namespace ql
