// Checks a back end by comparing its results with those of the back end `scalar`.
//
// A solve recomputes its residual with the same kernels that it iterates with, so it converges even if a
// compiler has miscompiled them. Only a comparison with other code can reveal such a fault.
#pragma once

#include "lattice/lattice.hpp"

namespace ql {

/// Runs one family of kernels in each of its precisions, on this process alone, and fails at the first result
/// or sum that differs from scalar's by more than rounding. A family that the back end lacks passes.
void check_against_scalar(const Coord& dims, const LatticeSettings& settings, KernelFamily family);

/// Runs the check of one family on a tiny lattice with halos, unless it has already passed in this process.
void check_once(const abi::Backend& backend, KernelFamily family);

}  // namespace ql
