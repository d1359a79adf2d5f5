// What must hold of a coarse level, on any ranks.
#pragma once

#include "lattice/lattice.hpp"

namespace ql::test {

/// So many sources need a tile of each width that the kernels have, but for the widest.
constexpr int usual_sources = 7;

/// Each checks the prolongator, the Galerkin identity, the operator's symmetry and its solvers, on formula
/// links and a few vectors of noise.
void check_coarse_clover(Lattice& lattice, const Coord& block, int vectors, int sources = usual_sources);
void check_coarse_mobius(Lattice& lattice, const Coord& block, int vectors);

}  // namespace ql::test
