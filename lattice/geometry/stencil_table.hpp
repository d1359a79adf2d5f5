// A plan: for any list of offsets, where each vector finds its neighbours and what must be sent to other ranks.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "comm/overlap.hpp"
#include "comm/team.hpp"
#include "kernels/abi/backend.hpp"
#include "lattice/geometry/tiling.hpp"

namespace ql {

/// The traffic with one pair of neighbours: this rank receives from the one at `displacement` in the rank grid,
/// and sends to the one opposite.
struct Face {
  Coord displacement;
  Range records;  ///< What to send, in Plan::records.
  std::int64_t send_sites, receive_sites;
};

/// How many times each lane of an edge goes round each axis of the whole lattice.
using Windings = std::array<Coord, abi::max_lanes>;

/// The tables of abi::Plan, in host memory. A vector of a field on all sites is counted from the first even
/// one.
struct StencilTable {
  std::vector<std::int32_t> vectors;
  std::vector<abi::Neighbour> neighbours;
  std::vector<PartSteps> parts;

  std::vector<abi::LanePermutation> permutations;  ///< With no phases yet.
  std::vector<Windings> windings;
  std::vector<abi::Selection> selections;
  std::vector<std::int32_t> halo_sites;

  std::vector<Face> faces;
  std::vector<abi::FaceRecord> records;
};

/// The extents in x, y and z of tiles that a plan sweeps along t, one after another. They count the sites of
/// lane 0. Without them it visits the vectors as they lie in memory, in tiles that suit one spinor to a site.
using OwnTiles = std::optional<std::array<int, 3>>;

/// A vector that no step has used for this long has probably left the nearer caches.
constexpr std::int64_t steps_until_cold = 48;

/// Sets Leg::cold in consecutive steps.
void mark_cold(std::span<abi::Neighbour> neighbours, std::size_t neighbours_per_step,
               std::int64_t warm_steps = steps_until_cold);

/// What a stencil reads: the other parity if that is all its offsets reach, and otherwise all sites.
Sites source_sites(Sites target, const std::vector<Coord>& offsets);

/// Involves no other rank: what a neighbour needs follows from the symmetry of the grid.
StencilTable make_stencil_table(const Geometry& geometry, const Tiling& tiling, const Team& team, Sites target,
                                const std::vector<Coord>& offsets, const OwnTiles& tiles = {});

}  // namespace ql
