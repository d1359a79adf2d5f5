#include "lattice/geometry/tiling.hpp"

#include <algorithm>

#include "comm/team.hpp"

namespace ql {

RowOrder::RowOrder(const Coord& cell, const Blocking& blocking)
    : cell_(cell), positions_(volume(cell) / cell[0]) {
  const auto add_tile = [&](Range times, int first_z, int first_y) {
    for (auto t = static_cast<int>(times.begin); t < times.end; ++t)
      for (int z = first_z; z < std::min(first_z + blocking.z, cell[2]); ++z)
        for (int y = first_y; y < std::min(first_y + blocking.y, cell[1]); ++y) {
          const Coord row{0, y, z, t};
          positions_[lexical_index(row, cell) / cell[0]] = static_cast<int>(rows_.size());
          rows_.push_back(row);
        }
  };
  for (int slab = 0; slab < blocking.slabs; ++slab)
    for (int z = 0; z < cell[2]; z += blocking.z)
      for (int y = 0; y < cell[1]; y += blocking.y) add_tile(share(cell[3], slab, blocking.slabs), z, y);
}

Tiling::Tiling(const Geometry& geometry, const LaneGroup& group, const RowOrder& order, int lanes)
    : geometry_(&geometry),
      group_(&group),
      order_(&order),
      lanes_(lanes),
      live_lanes_(std::min(lanes, group.size())),
      halves_(group.size() / live_lanes_),
      vectors_(volume(geometry.local) / 2 / live_lanes_) {}

Tiling::Tiling(const Geometry& geometry) : geometry_(&geometry), vectors_((volume(geometry.local) + 1) / 2) {}

bool Tiling::is_spare(Sites parity, std::int64_t vector) const {
  return group_ == nullptr && 2 * vector + 1 == volume(geometry_->local) &&
         geometry_->parity(lexical_coord(2 * vector, geometry_->local)) != parity;
}

Coord Tiling::first_site(Sites parity, std::int64_t vector) const {
  if (group_ == nullptr) {
    // Lexical places 2 k and 2 k + 1 differ in parity: along a row, and also between rows if these are odd.
    const Coord first = lexical_coord(2 * vector, geometry_->local);
    return geometry_->parity(first) == parity ? first : lexical_coord(2 * vector + 1, geometry_->local);
  }
  const int per_row = group_->cell()[0] / 2;
  const auto whole = static_cast<int>(vector) / halves_;
  Coord site = order_->row(whole / per_row);
  site[0] = 2 * (whole % per_row) + (geometry_->parity(site) == parity ? 0 : 1);
  return lane_site(site, static_cast<int>(vector) % halves_ * live_lanes_);
}

Tiling::Place Tiling::locate(const Coord& site) const {
  if (group_ == nullptr) return {lexical_index(site, geometry_->local) / 2, 0};
  const auto [in_cell, lane] = group_->locate(site);
  const std::int64_t whole = std::int64_t{order_->position(in_cell)} * (group_->cell()[0] / 2) + in_cell[0] / 2;
  return {whole * halves_ + lane / live_lanes_, lane % live_lanes_};
}

bool Tiling::stays_in_lane(const Coord& first, const Coord& step) const {
  const Coord& spacing = group_ != nullptr ? group_->spacing() : geometry_->local;
  for (int axis = 0; axis < axes; ++axis) {
    if (step[axis] == 0) continue;
    const int moved = first[axis] % spacing[axis] + step[axis];
    if (moved < 0 || moved >= spacing[axis]) return false;
  }
  return true;
}

}  // namespace ql
