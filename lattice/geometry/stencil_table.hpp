// A stencil table says, for any list of offsets, where each vector finds its neighbours and what must be sent
// to other ranks.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "comm/overlap.hpp"
#include "comm/team.hpp"
#include "kernels/abi/stencil.hpp"
#include "lattice/geometry/tiling.hpp"

namespace ql {

/// The traffic with one pair of neighbouring ranks. This rank receives from the one at `displacement` in the
/// rank grid, and sends to the one opposite.
struct Face {
  Coord displacement;
  Range records;  ///< What to send, as a range of StencilTable::records.
  std::int64_t send_sites, receive_sites;
};

/// For each lane of a permutation, how many times its step to the neighbour goes round each axis of the
/// lattice.
using Windings = std::vector<Coord>;

/// The arrays of abi::StencilTable, in the CPU's memory. In a field on all sites, the vectors are counted from
/// the first even one.
struct StencilTable {
  std::vector<std::int32_t> vectors;
  std::vector<abi::Neighbour> neighbours;
  std::vector<PartSteps> parts;

  std::vector<abi::LanePermutation> permutations;  ///< None is marked as phased yet.
  std::vector<std::uint8_t> permuted_lanes;
  std::vector<Windings> windings;
  std::vector<abi::Selection> selections;
  std::vector<std::uint8_t> selected_lanes;
  std::vector<std::int32_t> halo_sites;

  std::vector<Face> faces;
  std::vector<abi::FaceRecord> records;
};

/// The extents in x, y and z of tiles that a stencil sweeps along t, one after another. They count the sites of
/// lane 0. Without them, a stencil visits the vectors in their order in memory, whose tiles suit a field with
/// one spinor at each site.
using OwnTiles = std::optional<std::array<int, 3>>;

/// A vector that no step has used for this long has probably left the nearer caches.
constexpr std::int64_t steps_until_cold = 48;

/// Sets Neighbour::cold in a run of consecutive steps.
void mark_cold(std::span<abi::Neighbour> neighbours, std::size_t neighbours_per_step,
               std::int64_t warm_steps = steps_until_cold);

/// The sites that a stencil reads: the other parity if its offsets reach nothing else, and otherwise all sites.
Sites source_sites(Sites target, const std::vector<Coord>& offsets);

/// Needs no communication, because what another rank needs follows from the symmetry of the grid.
StencilTable make_stencil_table(const Geometry& geometry, const Tiling& tiling, const Team& team, Sites target,
                                const std::vector<Coord>& offsets, const OwnTiles& tiles = {});

}  // namespace ql
