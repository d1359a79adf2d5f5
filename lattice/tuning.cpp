#include "lattice/tuning.hpp"

#include <algorithm>
#include <cmath>

#include "arch/backends.hpp"

namespace ql {
namespace {

/// The largest size up to `most` that cuts the extent into nearly equal pieces.
int even_cut(int extent, int most) {
  const int pieces = (extent + most - 1) / most;
  return (extent + pieces - 1) / pieces;
}

/// More slabs make each thread's range thinner in t and wider in y and z. This gives it the least surface.
int choose_slabs(int parts, const Coord& cell) {
  int best = 1;
  const auto surface = [&](int slabs) {
    const int per_slab = parts / slabs;
    return (slabs > 1 ? 1.0 * slabs / cell[3] : 0) + (per_slab > 1 ? 1.0 * per_slab / cell[2] : 0);
  };
  for (int slabs = 2; slabs <= std::min(parts, cell[3]); ++slabs)
    if (parts % slabs == 0 && surface(slabs) <= surface(best)) best = slabs;
  return best;
}

}  // namespace

Blocking choose_blocking(const Tuning& tuning, const Placement& placement, int parts, const LaneGroup& group) {
  const Coord& cell = group.cell();
  const int slabs = choose_slabs(parts, cell);
  // A spinor is read again when the sweep has moved two slices on, so three slices of a tile should stay
  // cached.
  const double row_bytes = cell[0] / 2.0 * group.size() * abi::spinor_size * 2 * sizeof(float);
  const double rows = std::max(static_cast<double>(placement.cache_per_thread) / (3 * row_bytes), 4.0);
  const int y =
      rows >= 4.0 * cell[1]
          ? cell[1]
          : even_cut(cell[1], std::max(static_cast<int>(std::sqrt(rows)), static_cast<int>(rows / 4)));
  const int thread_planes = std::max(cell[2] * slabs / parts, 1);
  const int z = even_cut(cell[2], std::clamp(static_cast<int>(rows / y), 1, thread_planes));
  return {tuning.block_y.value_or(y), tuning.block_z.value_or(z), slabs};
}

abi::CacheHints choose_hints(const Tuning& tuning, const Placement& placement, std::size_t link_bytes,
                             std::size_t spinor_bytes) {
  const std::size_t spinors = 3 * spinor_bytes;
  const std::size_t working_set = link_bytes + spinors;
  return {.prefetch = tuning.prefetch.value_or(working_set > placement.cache_per_thread * placement.threads),
          .stream_links = tuning.stream_links.value_or(working_set > placement.cache_per_rank &&
                                                       non_temporal_prefetch_pays()),
          .stream_stores = tuning.stream_stores.value_or(spinors > placement.cache_per_rank / 2)};
}

}  // namespace ql
