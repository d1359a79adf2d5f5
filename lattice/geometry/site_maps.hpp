// The coordinates of the sites in each vector of a field, as the site kernels take them.
#pragma once

#include <cstdint>
#include <vector>

#include "arch/buffer.hpp"
#include "kernels/abi/sites.hpp"
#include "lattice/geometry/tiling.hpp"

namespace ql {

/// The maps of the fields that have one tiling.
class SiteMaps {
 public:
  SiteMaps(const Geometry& geometry, const Tiling& tiling, const abi::Backend& backend);

  /// The map of a field on these sites, with its arrays in the CPU's memory or in the back end's.
  abi::SiteMap on_cpu(Sites sites) const { return with_arrays(coordinates_.data(), sites); }
  abi::SiteMap on_backend(Sites sites) const {
    return on_device_.data() != nullptr ? with_arrays(on_device_.as<std::int32_t>(), sites) : on_cpu(sites);
  }

 private:
  abi::SiteMap with_arrays(const std::int32_t* coordinates, Sites sites) const;

  abi::SiteMap map_{};
  std::int64_t vectors_;
  /// The shifts of the lanes, and then the first sites of the even vectors and of the odd ones.
  std::vector<std::int32_t> coordinates_;
  Buffer on_device_;
};

}  // namespace ql
