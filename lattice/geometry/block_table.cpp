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
                            const Coord& extents, const abi::Memory& memory) {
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

  std::vector<std::vector<const BlockSteps*>> of_colour;
  for (auto& [key, block] : blocks) {
    // The first free colour makes a chequerboard, unless an axis has an odd number of blocks.
    std::set<int> taken;
    for (int parity = 0; parity < 2; ++parity)
      for (const std::int64_t step : block.steps[parity])
        for (const abi::Neighbour& neighbour : neighbours_of(*tables[parity], step))
          taken.insert(block_of_vector[1 - parity][neighbour.vector]->colour);
    for (block.colour = 0; taken.contains(block.colour);) ++block.colour;
    if (block.colour == std::ssize(of_colour)) of_colour.emplace_back();
    of_colour[block.colour].push_back(&block);
  }

  BlockTable table;
  table.colours.resize(of_colour.size());
  for (int parity = 0; parity < 2; ++parity) {
    std::vector<std::int32_t> vectors;
    std::vector<abi::Neighbour> neighbours;
    for (std::size_t colour = 0; colour < of_colour.size(); ++colour) {
      std::vector<BlockTable::Block>& ranges = table.colours[colour];
      ranges.resize(memory.device != nullptr ? 1 : of_colour[colour].size());
      for (std::size_t i = 0; i < of_colour[colour].size(); ++i) {
        Range& range = ranges[std::min(i, ranges.size() - 1)][parity];
        if (i < ranges.size()) range.begin = std::ssize(vectors);
        for (const std::int64_t step : of_colour[colour][i]->steps[parity]) {
          vectors.push_back(tables[parity]->vectors[step]);
          std::ranges::copy(neighbours_of(*tables[parity], step), std::back_inserter(neighbours));
        }
        range.end = std::ssize(vectors);
      }
    }
    mark_cold(neighbours, abi::directions);
    vectors.push_back(vectors.back());
    neighbours.resize(neighbours.size() + abi::directions, abi::Neighbour{});
    table.vectors[parity] = {memory, vectors};
    table.neighbours[parity] = {memory, neighbours};
  }
  return table;
}

}  // namespace ql
