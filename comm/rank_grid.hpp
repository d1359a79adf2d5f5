// How a lattice is divided among ranks.
#pragma once

#include <optional>
#include <vector>

#include "base/coord.hpp"
#include "comm/communicator.hpp"

namespace ql {

/// The grid of that many ranks that should run fastest: full vectors first, then small faces, and t and z split
/// before y and x. Refuses a count that no grid fits.
Coord choose_ranks(const Coord& lattice, int count);

class RankGrid {
 public:
  /// What is not given is chosen; ranks then follow one another with x fastest. Collective.
  RankGrid(Communicator& comm, const Coord& lattice, const std::optional<Coord>& ranks,
           const std::optional<Coord>& coords);

  const Coord& ranks() const { return ranks_; }
  /// Of this rank.
  const Coord& coords() const { return coords_; }
  int neighbour(const Coord& displacement) const {
    return rank_at_[lexical_index(wrapped(coords_ + displacement, ranks_), ranks_)];
  }

 private:
  Coord ranks_{}, coords_{};
  std::vector<int> rank_at_;
};

}  // namespace ql
