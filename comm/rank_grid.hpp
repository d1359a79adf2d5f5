// How a lattice is divided among ranks.
#pragma once

#include <optional>
#include <vector>

#include "base/coord.hpp"
#include "comm/communicator.hpp"

namespace ql {

/// Chooses the grid of `count` ranks that should run fastest. It prefers full SIMD vectors first, then small
/// faces, and splits t and z before y and x. Refuses a count for which no grid divides the lattice.
Coord choose_ranks(const Coord& lattice, int count);

class RankGrid {
 public:
  /// If `ranks` is not given, choose_ranks supplies it. If `coords` is not given, the ranks fill the grid in
  /// lexical order, with x fastest. Collective.
  RankGrid(Communicator& comm, const Coord& lattice, const std::optional<Coord>& ranks,
           const std::optional<Coord>& coords);

  const Coord& ranks() const { return ranks_; }
  /// The position of this rank in the grid.
  const Coord& coords() const { return coords_; }
  int neighbour(const Coord& displacement) const {
    return rank_at_[lexical_index(wrapped(coords_ + displacement, ranks_), ranks_)];
  }

 private:
  Coord ranks_{}, coords_{};
  std::vector<int> rank_at_;
};

}  // namespace ql
