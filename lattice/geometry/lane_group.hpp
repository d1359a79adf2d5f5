// The lane group decides which sites share a SIMD vector.
//
// Lane l holds site x + g_l, where the shifts g_l form a group of even translations of the local box, taken as
// periodic. The neighbours of a vector's sites are then the sites of one other vector, after a lane
// permutation.
#pragma once

#include <array>
#include <vector>

#include "base/coord.hpp"

namespace ql {

class LaneGroup {
 public:
  /// Builds the group of at most `lanes` elements for which the fewest neighbours need a lane permutation,
  /// above all along partitioned axes. The group has fewer elements only if the box has no larger one. Its
  /// first half is a group too.
  LaneGroup(const Coord& box, const std::array<bool, axes>& partitioned, int lanes);

  int size() const { return static_cast<int>(shifts_.size()); }
  const Coord& shift(int lane) const { return shifts_[lane]; }
  /// The lane whose shift is g_a + g_b.
  int sum(int a, int b) const { return sums_[a * size() + b]; }

  /// A box at the origin that holds one site of every vector. Its x extent is even.
  const Coord& cell() const { return cell_; }
  /// Along each axis, every shift is a multiple of this.
  const Coord& spacing() const { return spacing_; }

  struct Place {
    Coord in_cell;
    int lane;
  };
  /// Returns the lane of a site in the box, and the site of the cell that shares its vector.
  Place locate(const Coord& site) const;

 private:
  Coord box_, cell_{}, spacing_{};
  std::vector<Coord> shifts_;
  std::vector<int> sums_;
};

}  // namespace ql
