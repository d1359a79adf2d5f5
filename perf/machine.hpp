// Measures the peak speed and the memory bandwidth of the cores that a lattice runs on, summed over its ranks.
// Every function is collective.
#pragma once

#include "lattice/lattice.hpp"

namespace ql {

/// The GFLOP/s of multiply-adds alone. On a CPU they use its widest vectors, whatever the lattice's back end
/// is.
double peak_gflops(const Lattice& lattice, Precision precision);

/// The GB/s of a = b + 1.5 c with streaming stores, on arrays far larger than the caches.
double bandwidth_gbs(const Lattice& lattice);
/// The GB/s of the same loop, on arrays that together have `total_bytes` on each rank.
double bandwidth_gbs(const Lattice& lattice, std::size_t total_bytes);

}  // namespace ql
