// The plan for two hops in one sweep: to one parity, and straight back along the same legs.
//
// Each vector of the second hop collects its legs in a slot, which it holds from its first leg to its last.
// Slots are reused at once, so they stay in the cache, and the output is written a single time.
//
// A leg between two threads or two ranks is not sent back. Its vector is a seam: after the sweep, an ordinary
// hop gathers the missing legs, through the ordinary halo. So no two threads write one slot, on any number of
// them, and the sweep turns smoothly into two hops as their shares become all surface.
//
// A solver's updates of the input run just ahead of the sweep, one vector to a step.
#pragma once

#include "kernels/abi/wilson.hpp"
#include "lattice/geometry/stencil_table.hpp"

namespace ql {

struct FusedTable {
  /// The steps of the first hop, then the seams, then a spare one. Each refers to the edges of its own plan.
  std::vector<std::int32_t> vectors;
  std::vector<abi::Neighbour> neighbours;
  std::vector<abi::Return> returns;
  std::vector<abi::Partial> partials;
  std::int64_t first_boundary_site = 0;

  /// For each part, the vectors of the input that no step updates: other parts or ranks read them, or the first
  /// steps do.
  std::vector<std::vector<Range>> updated_first;
  /// The sweep that exchanges the input: part of the interior, then all that others wait for.
  std::vector<PartSteps> outward;
  /// The one that exchanges the first hop's result: the rest of the interior, then the seams.
  std::vector<PartSteps> inward;
  std::int64_t accumulators = 0;

  /// The share of the second hop's vectors that are seams.
  double boundary_share() const {
    return static_cast<double>(inward.back().boundary.end - first_boundary_site) /
           static_cast<double>(first_boundary_site);
  }
};

/// From the nearest-neighbour plans of the two parities.
FusedTable make_fused_table(const StencilTable& first, const StencilTable& second);

}  // namespace ql
