// Strong and weak scaling.
#include <array>

#include "perf/machine.hpp"
#include "perf/suites.hpp"
#include "perf/timing.hpp"

namespace ql {
namespace {

constexpr double microseconds = 1e6;

/// One row of the scaling suite, on a communicator of the ranks that take part.
BenchRow scaling_row(const BenchSetup& setup, const std::shared_ptr<Communicator>& comm, bool weak) {
  LatticeSettings settings = setup.lattice;
  settings.ranks = weak ? std::optional(growing_grid(comm->size())) : std::nullopt;
  Lattice lattice(settings.ranks ? setup.dims * *settings.ranks : setup.dims, settings, comm);
  Workload workload(lattice, setup.workload);
  const KernelRate rate = workload.measure(setup.budget);

  // The median time is divided among the phases in proportion to the time that the calling thread spent in
  // each.
  const SweepTimes& times = lattice.sweep_times();
  const double total = times.pack + times.interior + times.wait + times.boundary;
  const auto phase = [&](double seconds, double without_halos) {
    return microseconds * rate.seconds * (total > 0 ? seconds / total : without_halos);
  };
  std::array<double, 2> sum{};
  return with_energy({{"scaling", weak ? "weak" : "strong"},
                      {"ranks", comm->size()},
                      {"threads", lattice.team().threads()},
                      {"grid", coord_text(lattice.grid().ranks())},
                      {"lattice", extents_text(lattice.geometry().global)},
                      {"gflops", rate.gflops},
                      {"gbs", rate.gbs},
                      {"fraction_of_peak", rate.gflops / peak_gflops(lattice, setup.workload.precision)},
                      {"pack_us", phase(times.pack, 0)},
                      {"interior_us", phase(times.interior, 1)},
                      {"wait_us", phase(times.wait, 0)},
                      {"boundary_us", phase(times.boundary, 0)},
                      {"reduction_us", microseconds * seconds_per_call(lattice, 0, [&] { comm->sum(sum); })}},
                     rate);
}

}  // namespace

Coord growing_grid(int ranks) {
  Coord grid{1, 1, 1, 1};
  int axis = 0;
  for (int factor = 2; ranks > 1; ++factor)
    for (; ranks % factor == 0; ranks /= factor) grid[axes - 1 - axis++ % axes] *= factor;
  return grid;
}

std::vector<BenchRow> bench_scaling(const BenchSetup& setup) {
  Communicator& comm = *setup.comm;
  // In every row, a rank keeps the number of threads that it has when all ranks take part.
  BenchSetup fixed = setup;
  fixed.lattice.placement.threads = place_rank(comm, setup.lattice.placement).threads;
  choose_ranks(setup.dims, comm.size());

  std::vector<BenchRow> rows;
  for (const bool weak : {false, true})
    for (int ranks = 1; ranks < 2 * comm.size(); ranks *= 2) {
      const auto some = comm.first_ranks(std::min(ranks, comm.size()));
      // The ranks that take part all throw the same error, if any does, so none is left waiting.
      comm.together([&] {
        if (some) rows.push_back(scaling_row(fixed, some, weak));
      });
    }
  return rows;
}

}  // namespace ql
