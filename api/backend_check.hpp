// A back end held against scalar, whose operators share no arithmetic with it.
#pragma once

#include "lattice/lattice.hpp"

namespace ql {

/// Applies every action in each of its precisions, on this process alone, and fails at the first result or sum
/// that differs by more than rounding.
void check_against_scalar(const Coord& dims, const LatticeSettings& settings);

/// That on a tiny lattice with halos, until it has passed once in this process.
void check_device_once(const abi::Backend& backend);

}  // namespace ql
