// The table for the Schwarz alternating procedure, which visits the lattice block by block.
//
// Each lane has its own cell of the lattice, and all cells are cut into blocks alike, so one entry of this
// table stands for one block in every lane. Blocks that touch have different colours. The threads can therefore
// work on all blocks of one colour at once.
#pragma once

#include <array>

#include "lattice/geometry/stencil_table.hpp"

namespace ql {

/// Its arrays of two have an entry for each parity.
struct BlockTable {
  /// The steps of the parity's own table, sorted by block. These two end with a spare step.
  std::array<std::vector<std::int32_t>, 2> vectors;
  std::array<std::vector<abi::Neighbour>, 2> neighbours;
  using Block = std::array<Range, 2>;
  /// The blocks of each colour.
  std::vector<std::vector<Block>> colours;
};

/// Takes the tables of the nearest neighbours of the even and of the odd sites. Where `extents` does not divide
/// a lane's cell, the last block is shorter.
BlockTable make_block_table(const std::array<const StencilTable*, 2>& tables, const Tiling& tiling,
                            const Coord& extents);

}  // namespace ql
