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
  /// Whether the user chose `dims`.
  bool dims_given = false;
  WorkloadSettings workload;
  /// The links that bench_host repeats over its lattice. If this is empty, it thermalises links of its own.
  std::string gauge_file;
  /// Only the features whose names contain this text are timed.
  std::string features;
  /// Seconds to spend on each figure.
  double budget = 0;
};

struct Figure {
  using Value = std::variant<std::nullptr_t, std::string, std::int64_t, double>;
  std::string name;
  Value value;
};
using BenchRow = std::vector<Figure>;

/// Appends the energy E of work that takes the time t, and the products E t and E t^2, if the power is known.
inline BenchRow with_energy(BenchRow row, const Timed& timed) {
  if (const auto [t, watts] = timed; watts)
    row.insert(row.end(), {{"joules", *watts * t},
                           {"energy_delay", *watts * t * t},
                           {"energy_delay_squared", *watts * t * t * t}});
  return row;
}

/// Times one kernel or solver on one lattice, and compares it with the machine's peak and bandwidth.
std::vector<BenchRow> bench_kernel(const BenchSetup& setup);

/// Times the 64-bit Dslash on tiny local lattices: without halos, with halos on all four axes, and within CG.
/// The rows also show the fractions of peak that Vranas et al. reached on Blue Gene/L.
std::vector<BenchRow> bench_latency(const BenchSetup& setup);

/// Measures what the C API costs an application: the time and memory of a default solve (with clover in place
/// of Wilson), a Dslash on the application's own arrays, and the import of new links.
std::vector<BenchRow> bench_host(const BenchSetup& setup);

/// Times every feature beside the solvers' kernels, on 4^4, 8^4 and 24^4 or on the user's lattice, and gives
/// each as a share of the bandwidth or the peak that bounds it.
std::vector<BenchRow> bench_features(const BenchSetup& setup);

/// Times the Dslash with compression, prefetch and streaming stores each on and off, CG with compression on and
/// off, and multi-shift CG. The rows also show the figures of Kobayashi et al. for one Xeon Phi.
std::vector<BenchRow> bench_xeon_phi(const BenchSetup& setup);

/// Uses the same cores in three ways: as ranks, as threads that share the outer loop, and as threads that share
/// the inner loop. The rows also show the fractions of peak that Doi reached on Blue Gene/P.
std::vector<BenchRow> bench_threading(const BenchSetup& setup);

/// Times the full Brillouin and Wilson operators on many sources, varying the threads, volume, sources and
/// colours. The rows also show Dürr's figures. If the user gives a lattice, larger volumes are skipped.
std::vector<BenchRow> bench_multi_source(const BenchSetup& setup);

/// Repeats the tables of P. Boyle's USQCD benchmark: the bandwidths of memory and of halos, batched matrix
/// products, and the 32-bit Wilson, domain-wall and staggered Dslash, for local volumes from 8^4 to 32^4. If
/// the user gives a lattice, it bounds the volumes.
std::vector<BenchRow> bench_usqcd(const BenchSetup& setup);

/// Times restriction, prolongation and the coarse stencil of multigrid, with its usual blocks and vectors, in
/// 32 bits.
std::vector<BenchRow> bench_coarse(const BenchSetup& setup);

/// Returns the rank grid for a lattice that grows with its ranks. The prime factors of `ranks` go to t, z, y
/// and x in turn.
Coord growing_grid(int ranks);

/// Strong scaling on the setup's lattice, and weak scaling with that lattice on every rank, for 1, 2, 4, ...
/// and all of the ranks. Each row also splits a sweep into its phases.
std::vector<BenchRow> bench_scaling(const BenchSetup& setup);

}  // namespace ql
