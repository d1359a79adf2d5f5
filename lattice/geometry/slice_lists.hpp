// The vectors of a field on all sites, or the steps of a stencil, sorted by the time slices of their sites.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lattice/geometry/tiling.hpp"

namespace ql {

/// A vector whose lanes lie on several slices is listed for each of them.
struct SliceLists {
  /// Item i stands for vectors[i]. The items of a slice keep their order.
  SliceLists(const Geometry& geometry, const Tiling& tiling, std::span<const std::int32_t> vectors);

  /// [local time][item]
  std::vector<std::int32_t> items;
  std::int64_t per_slice;
  bool share_vectors;
};

}  // namespace ql
