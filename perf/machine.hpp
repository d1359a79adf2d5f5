// The limits of the cores that a lattice runs on, summed over its ranks. Measured, and collective.
#pragma once

#include "lattice/lattice.hpp"

namespace ql {

/// GFLOP/s of nothing but multiply-adds, in the widest vectors of this CPU whatever the lattice's back end.
double peak_gflops(const Lattice& lattice, Precision precision);

/// GB/s of a = b + 1.5 c with streaming stores, on arrays far larger than the caches.
double bandwidth_gbs(const Lattice& lattice);
/// The same on arrays that together have this many bytes on each rank.
double bandwidth_gbs(const Lattice& lattice, std::size_t total_bytes);

}  // namespace ql
