// The table for solving a triangular system, whose hopping term joins each site only to its neighbours that
// come earlier in some order of the sites, or only to those that come later.
//
// The order is as nearly lexicographic as lanes, threads and ranks allow. Each lane has its own cell of the
// lattice, and all lanes go through their cells together, which is the locally lexicographic order of Fischer
// et al. (hep-lat/9602019). Sites that lie on the forward face of a thread's or a rank's share are put off to a
// later stage, so that within a stage no thread or rank needs a result of another.
#pragma once

#include <array>
#include <optional>

#include "kernels/abi/fused.hpp"
#include "lattice/geometry/stencil_table.hpp"

namespace ql {

/// A forward sweep follows the order, and gathers the earlier neighbours. A backward sweep does the opposite.
enum class SweepDirection { forward, backward };

struct OrderedTable {
  /// The steps of one stage for each part. All parts must finish a stage before any begins the next.
  using Stage = std::vector<Range>;
  struct Sweep {
    /// These three end with a spare step. The neighbours refer to the permutations of the stencil's own table.
    std::vector<std::int32_t> vectors;
    std::vector<abi::Neighbour> neighbours;
    std::vector<abi::Partial> partials;
    /// The stages that need no halo, and those that need the halo of the results so far.
    std::vector<Stage> before_halo, after_halo;
  };
  /// The index is a SweepDirection.
  std::array<Sweep, 2> sweeps;
  /// The share of the links that are passed against their direction. It is 1/2 in even-odd order, and the
  /// smaller it is, the better the order preconditions.
  double reversed_share = 0;
};

/// Takes the table of the nearest neighbours of all sites. Returns nothing if a rank's block has an odd extent,
/// or is so thin that one exchange of halos cannot serve.
std::optional<OrderedTable> make_ordered_table(const StencilTable& table, const Geometry& geometry,
                                               const Tiling& tiling, const Team& team);

}  // namespace ql
