#include "lattice/geometry/slice_lists.hpp"

#include "base/error.hpp"

namespace ql {

SliceLists::SliceLists(const Geometry& geometry, const Tiling& tiling, std::span<const std::int32_t> vectors) {
  std::vector<std::vector<std::int32_t>> lists(geometry.local[time_axis]);
  for (std::int32_t item = 0; item < std::ssize(vectors); ++item) {
    const Coord first =
        tiling.first_site(parities[vectors[item] / tiling.vectors()], vectors[item] % tiling.vectors());
    for (int lane = 0; lane < tiling.live_lanes(); ++lane) {
      std::vector<std::int32_t>& list = lists[tiling.lane_site(first, lane)[time_axis]];
      if (list.empty() || list.back() != item) list.push_back(item);
    }
  }
  per_slice = std::ssize(lists[0]);
  for (const std::vector<std::int32_t>& list : lists) {
    ensure(std::ssize(list) == per_slice, "all time slices have as many vectors");
    items.insert(items.end(), list.begin(), list.end());
  }
  share_vectors = items.size() > vectors.size();
}

}  // namespace ql
