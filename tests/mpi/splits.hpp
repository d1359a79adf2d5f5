// Lattices across all ranks of the test, on grids that reach every kind of face.
#pragma once

#include "tests/mpi/world.hpp"

namespace ql::test {

constexpr const char* phased_clover =
    "action=clover kappa=0.11 csw=1.3 xi0=1.1 boundary=-1,1,-1,-1 twist=0.3,0.7,-0.2,0.1";

inline Host parallel_host(const Coord& dims, const std::string& options) {
  world();
  return {lattice_on(MPI_COMM_WORLD, dims, options), dims, formula_links(dims), phased_clover};
}

inline Coord usual_dims() { return {4, 2, 4, 2 * world().size}; }

struct Split {
  Coord ranks, dims;
};

/// Each axis split alone, then as many as possible together, with odd local extents wherever they can be.
inline std::vector<Split> splits() {
  const int size = world().size;
  std::vector<Coord> grids(axes, {1, 1, 1, 1});
  for (int axis = 0; axis < axes; ++axis) grids[axis][axis] = size;
  Coord together{1, 1, 1, 1};
  for (int rest = size, factor = 2, axis = 1; rest > 1; ++factor)
    for (; rest % factor == 0; rest /= factor) together[axis++ % axes] *= factor;
  grids.push_back(together);

  std::vector<Split> all;
  for (const Coord& ranks : grids) {
    Coord dims{2 * ranks[0], 4, 2, 4};
    for (int axis = 1; axis < axes; ++axis)
      if (ranks[axis] > 1) dims[axis] = ranks[axis] * (ranks[axis] % 2 == 1 ? 2 : ranks[axis] > 4 ? 1 : 3);
    all.push_back({ranks, dims});
  }
  all.push_back({together, together * Coord{4, 4, 2, 2}});
  // Thick enough for an interior.
  if (size <= 4) all.push_back({grids[3], {4, 4, 6, 8 * size}});
  return all;
}

}  // namespace ql::test
