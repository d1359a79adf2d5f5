#include "lattice/geometry/site_maps.hpp"

#include <algorithm>

namespace ql {

SiteMaps::SiteMaps(const Geometry& geometry, const Tiling& tiling, const abi::Backend& backend)
    : vectors_(tiling.vectors()) {
  map_.lanes = tiling.lanes();
  map_.live_lanes = tiling.live_lanes();
  map_.interleaved = backend.interleaved;
  std::ranges::copy(geometry.local, map_.local);
  std::ranges::copy(geometry.origin, map_.origin);
  std::ranges::copy(geometry.global, map_.global);
  map_.first_inner_slice = geometry.first_inner_slice();
  map_.far_slice = geometry.far_slice();
  map_.starts_sf = geometry.time_boundary.starts_sf();

  coordinates_.reserve((tiling.live_lanes() + 2 * vectors_ + 1) * axes);
  const auto append = [&](const Coord& x) { coordinates_.insert(coordinates_.end(), x.begin(), x.end()); };
  for (int lane = 0; lane < tiling.live_lanes(); ++lane) append(tiling.lane_site({}, lane));
  for (const Sites parity : parities)
    for (std::int64_t vector = 0; vector < vectors_; ++vector) append(tiling.first_site(parity, vector));
  append(tiling.first_site(Sites::odd, vectors_ - 1));
  if (backend.memory->device != nullptr) on_device_ = {*backend.memory, coordinates_};
}

abi::SiteMap SiteMaps::with_arrays(const std::int32_t* coordinates, Sites sites) const {
  abi::SiteMap map = map_;
  map.lane_shifts = coordinates;
  map.first_sites = coordinates + (map.live_lanes + (sites == Sites::odd ? vectors_ : 0)) * axes;
  return map;
}

}  // namespace ql
