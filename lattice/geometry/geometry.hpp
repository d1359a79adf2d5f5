// The lattice and this rank's block of it.
#pragma once

#include <array>
#include <cstdint>

#include "base/coord.hpp"

namespace ql {

/// Parity is always that of global coordinates.
enum class Sites { even, odd, all };

constexpr std::array<Sites, 2> parities{Sites::even, Sites::odd};

/// Where a hop from these sites lands.
constexpr Sites opposite(Sites sites) {
  if (sites == Sites::all) return sites;
  return sites == Sites::even ? Sites::odd : Sites::even;
}

constexpr const char* sites_name(Sites sites) {
  return std::array{"even", "odd", "all"}[static_cast<int>(sites)];
}

/// The step of direction 2 mu (forward) or 2 mu + 1 (backward).
constexpr Coord step_of(int direction) { return along(direction / 2, direction % 2 == 0 ? 1 : -1); }

struct Geometry {
  Coord global, local, origin;
  /// Whether neighbours across the block's faces come through a halo. An axis with one rank can be forced to.
  std::array<bool, axes> partitioned;

  Sites parity(const Coord& local_site) const { return parities[parity_of(local_site + origin)]; }
  std::int64_t global_index(const Coord& local_site) const {
    return lexical_index(local_site + origin, global);
  }
};

/// Indices of vectors and halo sites are 32-bit.
constexpr std::int64_t max_local_sites = std::int64_t{1} << 28;
constexpr int max_extent = 1 << 14;

}  // namespace ql
