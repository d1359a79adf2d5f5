#include "lattice/geometry/block_table.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace ql {
namespace {

struct BlockSteps {
  /// The steps of each parity's own table.
  std::array<std::vector<std::int64_t>, 2> steps;
  int colour = -1;
};

std::span<const abi::Neighbour> neighbours_of(const StencilTable& table, std::int64_t step) {
  return std::span(table.neighbours).subspan(step * abi::directions, abi::directions);
}

}  // namespace

BlockTable make_block_table(const std::array<const StencilTable*, 2>& tables, const Tiling& tiling,
                            const Coord& extents) {
  // The key puts the blocks in lexical order.
  std::map<Coord, BlockSteps> blocks;
  std::array<std::vector<BlockSteps*>, 2> block_of_vector;
  for (int parity = 0; parity < 2; ++parity) {
    block_of_vector[parity].resize(tiling.vectors());
    for (std::int64_t step = 0; step < tiling.vectors(); ++step) {
      const std::int32_t vector = tables[parity]->vectors[step];
      const Coord x = tiling.first_site(parities[parity], vector);
      const Coord key{x[3] / extents[3], x[2] / extents[2], x[1] / extents[1], x[0] / extents[0]};
      (block_of_vector[parity][vector] = &blocks[key])->steps[parity].push_back(step);
    }
  }

  BlockTable table;
  for (auto& [key, block] : blocks) {
    // The first free colour makes a chequerboard, unless an axis has an odd number of blocks.
    std::set<int> taken;
    for (int parity = 0; parity < 2; ++parity)
      for (const std::int64_t step : block.steps[parity])
        for (const abi::Neighbour& neighbour : neighbours_of(*tables[parity], step))
          taken.insert(block_of_vector[1 - parity][neighbour.vector]->colour);
    for (block.colour = 0; taken.contains(block.colour);) ++block.colour;
    if (block.colour == std::ssize(table.colours)) table.colours.emplace_back();

    BlockTable::Block& ranges = table.colours[block.colour].emplace_back();
    for (int parity = 0; parity < 2; ++parity) {
      const std::int64_t first = std::ssize(table.vectors[parity]);
      ranges[parity] = {first, first + std::ssize(block.steps[parity])};
      for (const std::int64_t step : block.steps[parity]) {
        table.vectors[parity].push_back(tables[parity]->vectors[step]);
        std::ranges::copy(neighbours_of(*tables[parity], step), std::back_inserter(table.neighbours[parity]));
      }
    }
  }
  for (int parity = 0; parity < 2; ++parity) {
    mark_cold(table.neighbours[parity], abi::directions);
    table.vectors[parity].push_back(table.vectors[parity].back());
    table.neighbours[parity].resize(table.neighbours[parity].size() + abi::directions, abi::Neighbour{});
  }
  return table;
}

}  // namespace ql
