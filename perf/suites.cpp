#include "perf/suites.hpp"

#include <array>

#include "perf/machine.hpp"
#include "perf/timing.hpp"

namespace ql {
namespace {

constexpr double microseconds = 1e6;

/// Table 1 of P. Vranas et al., "The BlueGene/L Supercomputer and Quantum ChromoDynamics" (SC 2006): per cent
/// of peak for a lattice per core.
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

/// A grid for a lattice that grows with its ranks: factors go to t, z, y and x in turn.
Coord growing_grid(int ranks) {
  Coord grid{1, 1, 1, 1};
  int axis = 0;
  for (int factor = 2; ranks > 1; ++factor)
    for (; ranks % factor == 0; ranks /= factor) grid[axes - 1 - axis++ % axes] *= factor;
  return grid;
}

/// One row of the scaling suite, on a communicator of the ranks that take part.
BenchRow scaling_row(const BenchSetup& setup, const std::shared_ptr<Communicator>& comm, bool weak) {
  LatticeSettings settings = setup.lattice;
  settings.ranks = weak ? std::optional(growing_grid(comm->size())) : std::nullopt;
  Lattice lattice(settings.ranks ? setup.dims * *settings.ranks : setup.dims, settings, comm);
  Workload workload(lattice, setup.workload);
  const KernelRate rate = workload.measure(setup.budget);

  // The phases of the calling thread, as shares of their sum, are scaled to the median time.
  const SweepTimes& times = lattice.sweep_times();
  const double total = times.pack + times.interior + times.wait + times.boundary;
  const auto phase = [&](double seconds, double without_halos) {
    return microseconds * rate.seconds * (total > 0 ? seconds / total : without_halos);
  };
  std::array<double, 2> sum{};
  return {{"scaling", weak ? "weak" : "strong"},
          {"ranks", std::int64_t{comm->size()}},
          {"threads", std::int64_t{lattice.team().threads()}},
          {"grid", coord_text(lattice.grid().ranks())},
          {"lattice", extents_text(lattice.geometry().global)},
          {"gflops", rate.gflops},
          {"gbs", rate.gbs},
          {"fraction_of_peak", rate.gflops / peak_gflops(lattice, setup.workload.precision)},
          {"pack_us", phase(times.pack, 0)},
          {"interior_us", phase(times.interior, 1)},
          {"wait_us", phase(times.wait, 0)},
          {"boundary_us", phase(times.boundary, 0)},
          {"reduction_us", microseconds * seconds_per_call(*comm, 0, [&] { comm->sum(sum); })}};
}

}  // namespace

std::vector<BenchRow> bench_kernel(const BenchSetup& setup) {
  Lattice lattice(setup.dims, setup.lattice, setup.comm);
  const KernelRate rate = Workload(lattice, setup.workload).measure(setup.budget);
  const double peak = peak_gflops(lattice, setup.workload.precision);
  return {{{"backend", lattice.backend().name},
           {"lattice", extents_text(setup.dims)},
           {"precision", std::int64_t{bits(setup.workload.precision)}},
           {"ranks", std::int64_t{setup.comm->size()}},
           {"threads", std::int64_t{lattice.team().threads()}},
           {"gflops", rate.gflops},
           {"gbs", rate.gbs},
           {"fraction_of_peak", rate.gflops / peak},
           {"peak_gflops", peak},
           {"triad_gbs", bandwidth_gbs(lattice)}}};
}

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
    Workload with(shared, {});
    const KernelRate rate = with.measure(setup.budget);
    rows.push_back({{"per_core", extents_text(paper.per_core)},
                    {"gflops", rate.gflops},
                    {"gbs", rate.gbs},
                    {"fraction_of_peak", rate.gflops / peak},
                    {"paper", paper.hop_with_halos / 100},
                    {"no_halos", without[0] / peak},
                    {"no_halos_paper", paper.hop / 100},
                    {"cg", with.cg_gflops(setup.budget) / peak},
                    {"cg_paper", paper.cg / 100}});
  }
  return rows;
}

std::vector<BenchRow> bench_scaling(const BenchSetup& setup) {
  Communicator& comm = *setup.comm;
  // Every rank keeps the threads that it has when all take part.
  BenchSetup fixed = setup;
  fixed.lattice.placement.threads = place_rank(comm, setup.lattice.placement).threads;
  choose_ranks(setup.dims, comm.size());

  std::vector<BenchRow> rows;
  for (const bool weak : {false, true})
    for (int ranks = 1; ranks < 2 * comm.size(); ranks *= 2) {
      const auto some = comm.first_ranks(std::min(ranks, comm.size()));
      // An error among those that take part is the same for all of them, so none is left waiting.
      comm.together([&] {
        if (some) rows.push_back(scaling_row(fixed, some, weak));
      });
    }
  return rows;
}

}  // namespace ql
