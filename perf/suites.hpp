// The benchmarks of `quarkline bench`. Each gives rows of named figures, and is collective.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "perf/workload.hpp"

namespace ql {

struct BenchSetup {
  std::shared_ptr<Communicator> comm;
  LatticeSettings lattice;
  Coord dims{};
  WorkloadSettings workload;
  /// Seconds to spend on each figure.
  double budget = 0;
};

struct Figure {
  std::string name;
  std::variant<std::string, std::int64_t, double> value;
};
using BenchRow = std::vector<Figure>;

/// One kernel on one lattice, against the machine's peak and bandwidth.
std::vector<BenchRow> bench_kernel(const BenchSetup& setup);

/// The 64-bit hop on tiny local lattices, without halos, with halos on all four axes, and within CG, beside the
/// shares of peak that Vranas et al. reached on Blue Gene/L.
std::vector<BenchRow> bench_latency(const BenchSetup& setup);

/// Strong scaling on the setup's lattice, and weak scaling with that lattice on every rank, for 1, 2, 4, ...
/// and all of the ranks. Each row also splits a sweep into its phases.
std::vector<BenchRow> bench_scaling(const BenchSetup& setup);

}  // namespace ql
