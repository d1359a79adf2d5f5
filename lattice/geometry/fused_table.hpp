// The table for two Dslashes in one sweep: to one parity, and straight back through the same links.
//
// Each vector of the second Dslash collects the contributions of its neighbours in an accumulator, which it
// holds from the first to the last. Accumulators are reused at once, so they stay in the cache, and the output
// is written a single time.
//
// Nothing is sent back between two threads or two ranks. A vector that lacks a direction for this reason is a
// boundary site. After the sweep, it gathers the missing directions as an ordinary Dslash does, through the
// ordinary halo. So no two threads ever write one accumulator, and the sweep turns smoothly into two plain ones
// as the threads' shares become all surface.
//
// A solver's updates of the input run just ahead of the sweep, one vector at each step.
#pragma once

#include "kernels/abi/fused.hpp"
#include "lattice/geometry/stencil_table.hpp"

namespace ql {

struct FusedTable {
  /// The steps of the first Dslash, then the boundary sites, then a spare step. Each step refers to the
  /// permutations in the table of its own Dslash.
  std::vector<std::int32_t> vectors;
  std::vector<abi::Neighbour> neighbours;
  std::vector<abi::Return> returns;
  std::vector<abi::Scatter> scatters;
  std::vector<abi::Partial> partials;
  std::int64_t first_boundary_site = 0;

  /// For each part, the vectors of the input that no step updates: other parts or ranks read them, or the first
  /// steps do.
  std::vector<std::vector<Range>> updated_first;
  /// The steps that run while the input is exchanged: part of the interior, and then all the steps whose
  /// results other threads or ranks need.
  std::vector<PartSteps> outward;
  /// The steps that run while the first result is exchanged: the rest of the interior, and then the boundary
  /// sites.
  std::vector<PartSteps> inward;
  std::int64_t accumulators = 0;

  /// The share of the second Dslash's contributions that boundary sites gather, so that their links are read
  /// twice.
  double gathered_share = 0;
};

/// Takes the tables of the two parities. They may have up to 16 offsets, in which each forward one is followed
/// by its opposite.
FusedTable make_fused_table(const StencilTable& first, const StencilTable& second);

}  // namespace ql
