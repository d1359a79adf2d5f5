// The geometry of the global lattice, and of the block of it that this rank holds.
#pragma once

#include <array>
#include <cstdint>

#include "base/coord.hpp"
#include "lattice/geometry/time_boundary.hpp"

namespace ql {

/// A site's parity is always that of its global coordinates.
enum class Sites { even, odd, all };

constexpr std::array<Sites, 2> parities{Sites::even, Sites::odd};

/// The sites onto which the hopping term maps these sites.
constexpr Sites opposite(Sites sites) {
  if (sites == Sites::all) return sites;
  return sites == Sites::even ? Sites::odd : Sites::even;
}

constexpr const char* sites_name(Sites sites) {
  return std::array{"even", "odd", "all"}[static_cast<int>(sites)];
}

/// The unit step in a direction, where direction 2 mu is forward along mu and 2 mu + 1 is backward.
constexpr Coord step_of(int direction) { return along(direction / 2, direction % 2 == 0 ? 1 : -1); }

struct Geometry {
  Coord global, local, origin;
  /// For each axis, whether the neighbours across the block's faces come through a halo. This can be forced on
  /// an axis that has only one rank.
  std::array<bool, axes> partitioned;
  /// A coarse grid of multigrid is always periodic, because its operator holds the boundary conditions.
  TimeBoundary time_boundary{};

  /// The inner slices are those from `first_inner_slice` up to, but without, `far_slice`. Quarks live only on
  /// them. Unless time is periodic, `far_slice` is the second boundary.
  int first_inner_slice() const { return time_boundary.is_periodic() ? 0 : 1; }
  int far_slice() const { return global[time_axis] - (time_boundary.ends_open() ? 1 : 0); }
  bool is_inner_slice(int t) const { return t >= first_inner_slice() && t < far_slice(); }
  std::int64_t slice_volume() const { return volume(global) / global[time_axis]; }
  std::int64_t inner_volume() const { return slice_volume() * (far_slice() - first_inner_slice()); }

  Sites parity(const Coord& local_site) const { return parities[parity_of(local_site + origin)]; }
  /// The same, counted in blocks of these extents, which must divide the local ones.
  Geometry in_blocks(const Coord& block) const {
    return {image_of(global, block), image_of(local, block), image_of(origin, block), partitioned};
  }
};

/// The volume of a rank's block is limited because the indices of vectors and halo sites have 32 bits.
constexpr std::int64_t max_local_sites = std::int64_t{1} << 28;
constexpr int max_extent = 1 << 14;

}  // namespace ql
