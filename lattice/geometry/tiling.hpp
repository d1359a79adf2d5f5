// The map between a site and its place in a field, which is a vector and a lane.
//
// Vectors lie in memory in the order in which stencils visit them. The block is cut into slabs in t, each slab
// is cut into tiles in y and z, and each tile is swept along t. A thread's range of vectors is therefore
// compact, is the same for stencils and linear algebra, and streams its links from one place.
#pragma once

#include <cstdint>
#include <vector>

#include "lattice/geometry/geometry.hpp"
#include "lattice/geometry/lane_group.hpp"

namespace ql {

struct Blocking {
  int y, z;  ///< The extents of a tile, in rows of the lane group's cell.
  int slabs;
};

/// The order in memory of the cell's rows, each of which runs along x. All precisions share this order.
class RowOrder {
 public:
  RowOrder(const Coord& cell, const Blocking& blocking);

  int position(const Coord& site) const { return positions_[lexical_index(site, cell_) / cell_[0]]; }
  /// The site with x = 0 of the row at this position.
  const Coord& row(std::int64_t position) const { return rows_[position]; }

 private:
  Coord cell_;
  std::vector<Coord> rows_;
  std::vector<int> positions_;
};

/// The map for one precision. If a vector has fewer lanes than the group has elements, vectors 2 v and 2 v + 1
/// hold the two halves of the group's vector v. If it has more, the spare lanes hold zeros.
class Tiling {
 public:
  Tiling(const Geometry& geometry, const LaneGroup& group, const RowOrder& order, int lanes);
  /// The tiling of a coarse grid, whose extents may be odd. Each vector is one site, and the sites of each
  /// parity are in lexical order. If the volume is odd, one parity ends with a spare vector.
  explicit Tiling(const Geometry& geometry);

  int lanes() const { return lanes_; }
  int live_lanes() const { return live_lanes_; }
  /// The number of vectors of one parity.
  std::int64_t vectors() const { return vectors_; }
  std::int64_t vectors(Sites sites) const { return sites == Sites::all ? 2 * vectors_ : vectors_; }

  /// The extents of a box at the origin that holds the site in lane 0 of every vector.
  Coord reach() const { return group_->cell() + (halves_ > 1 ? group_->shift(live_lanes_) : Coord{}); }
  /// The local coordinates of the site in lane 0.
  Coord first_site(Sites parity, std::int64_t vector) const;
  bool is_spare(Sites parity, std::int64_t vector) const;
  /// The local coordinates of the site in `lane`, given the site `first` in lane 0.
  Coord lane_site(const Coord& first, int lane) const {
    if (group_ == nullptr) return first;
    const auto along = [&](int axis) {
      const int x = first[axis] + group_->shift(lane)[axis];
      return x >= geometry_->local[axis] ? x - geometry_->local[axis] : x;
    };
    return {along(0), along(1), along(2), along(3)};
  }

  struct Place {
    std::int64_t vector;  ///< Counted within the site's parity.
    int lane;
  };
  Place locate(const Coord& site) const;

  /// If a step takes the site in lane 0 to lane `first`, it takes the site in `lane` to the lane that this
  /// returns.
  int moved_lane(int lane, int first) const { return group_ != nullptr ? group_->sum(lane, first) : 0; }
  /// Whether this step keeps each site of a vector in its lane and inside the local box. `first` is the site in
  /// lane 0.
  bool stays_in_lane(const Coord& first, const Coord& step) const;

 private:
  const Geometry* geometry_;
  /// These two are null on a coarse grid.
  const LaneGroup* group_ = nullptr;
  const RowOrder* order_ = nullptr;
  int lanes_ = 1, live_lanes_ = 1, halves_ = 1;
  std::int64_t vectors_;
};

/// A grid whose sites are blocks of the lattice's sites. It is divided among the ranks as the lattice is.
struct CoarseGrid {
  explicit CoarseGrid(const Geometry& in_blocks) : geometry(in_blocks), tiling(geometry) {}
  CoarseGrid(const CoarseGrid&) = delete;
  CoarseGrid& operator=(const CoarseGrid&) = delete;

  Geometry geometry;
  Tiling tiling;
};

}  // namespace ql
