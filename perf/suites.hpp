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
  /// Whether the user chose them.
  bool dims_given = false;
  WorkloadSettings workload;
  /// Links for the host suite to repeat. If empty, it thermalises some.
  std::string gauge_file;
  /// Seconds to spend on each figure.
  double budget = 0;
};

struct Figure {
  using Value = std::variant<std::nullptr_t, std::string, std::int64_t, double>;
  std::string name;
  Value value;
};
using BenchRow = std::vector<Figure>;

/// One kernel or solver on one lattice, against the machine's peak and bandwidth.
std::vector<BenchRow> bench_kernel(const BenchSetup& setup);

/// The 64-bit hop on tiny local lattices, without halos, with halos on all four axes, and within CG, beside the
/// shares of peak that Vranas et al. reached on Blue Gene/L.
std::vector<BenchRow> bench_latency(const BenchSetup& setup);

/// What a host pays through the C API: a default solve (clover in place of Wilson), its memory, a hop on the
/// host's own arrays, and new links.
std::vector<BenchRow> bench_host(const BenchSetup& setup);

/// The hop and CG with compression, prefetch and streaming stores each on and off, and multi-shift CG, beside
/// the figures of Kobayashi et al. for one Xeon Phi.
std::vector<BenchRow> bench_xeon_phi(const BenchSetup& setup);

/// The same cores as ranks, as threads that share the outer loop, and as threads that share the inner one,
/// beside the shares of peak that Doi reached on Blue Gene/P.
std::vector<BenchRow> bench_threading(const BenchSetup& setup);

/// The full Brillouin and Wilson operators on many sources, by threads, volume, sources and colours, beside
/// Dürr's figures. A lattice that is given also bounds the volumes.
std::vector<BenchRow> bench_multi_source(const BenchSetup& setup);

/// The tables of P. Boyle's USQCD benchmark: the bandwidths of memory and of halos, batched matrix products,
/// and the 32-bit Wilson, domain-wall and staggered hops, for local volumes from 8^4 to 32^4. A lattice that is
/// given bounds the volumes.
std::vector<BenchRow> bench_usqcd(const BenchSetup& setup);

/// Projection, prolongation and the coarse stencil of multigrid, with its usual blocks and vectors, in 32 bits.
std::vector<BenchRow> bench_coarse(const BenchSetup& setup);

/// A grid for a lattice that grows with its ranks: factors go to t, z, y and x in turn.
Coord growing_grid(int ranks);

/// Strong scaling on the setup's lattice, and weak scaling with that lattice on every rank, for 1, 2, 4, ...
/// and all of the ranks. Each row also splits a sweep into its phases.
std::vector<BenchRow> bench_scaling(const BenchSetup& setup);

}  // namespace ql
