// The table for the Schwarz alternating procedure, which visits the lattice block by block.
//
// Each lane has its own cell of the lattice, and all cells are cut into blocks alike, so one entry of this
// table stands for one block in every lane. Blocks that touch have different colours. The threads can therefore
// work on all blocks of one colour at once.
#pragma once

#include <array>

#include "arch/buffer.hpp"
#include "lattice/geometry/stencil_table.hpp"

namespace ql {

/// Its arrays of two have an entry for each parity.
struct BlockTable {
  /// The steps of the parity's own table, sorted by colour and then by block. These two are arrays of an
  /// abi::StencilTable, in the back end's memory.
  std::array<Buffer, 2> vectors, neighbours;
  using Block = std::array<Range, 2>;
  /// The blocks of each colour. On a GPU they are joined into one, which a single launch then works on.
  std::vector<std::vector<Block>> colours;
};

/// Takes the tables of the nearest neighbours of the even and of the odd sites. Where `extents` does not divide
/// a lane's cell, the last block is shorter.
BlockTable make_block_table(const std::array<const StencilTable*, 2>& tables, const Tiling& tiling,
                            const Coord& extents, const abi::Memory& memory);

}  // namespace ql
