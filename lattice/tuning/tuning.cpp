#include "lattice/tuning/tuning.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ql {
namespace {

/// The largest size up to `most` that cuts the extent into nearly equal pieces.
int even_cut(int extent, int most) {
  const int pieces = (extent + most - 1) / most;
  return (extent + pieces - 1) / pieces;
}

/// More slabs make each thread's range thinner in t and wider in y and z. This returns the number of slabs that
/// gives the range the least surface.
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

void read_tiles(Tuning& tuning, const Options& options) {
  for (const auto& knob : tile_knobs)
    if (options.has(knob.key)) tuning.*knob.member = static_cast<int>(options.integer(knob.key));
}

SweepTuning sweep_tuning(const Options& options) {
  SweepTuning tuning;
  for (const auto& knob : sweep_knobs)
    if (!options.is(knob.key, "auto")) tuning.*knob.member = options.is(knob.key, "on");
  return tuning;
}

Blocking choose_blocking(Tuning& tuning, const Placement& placement, int parts, const LaneGroup& group) {
  const Coord& cell = group.cell();
  const int slabs = tuning.slabs.value_or(choose_slabs(parts, cell));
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
  return {tuning.block_y.emplace(tuning.block_y.value_or(y)),
          tuning.block_z.emplace(tuning.block_z.value_or(z)), tuning.slabs.emplace(slabs)};
}

OwnTiles choose_tiles(std::size_t cache_bytes, const Tiling& tiling, std::size_t vector_bytes) {
  // The rest of the cache goes to what is prefetched, and to what has not yet been evicted.
  const double room = 0.625 * static_cast<double>(cache_bytes) / static_cast<double>(vector_bytes);
  const Coord reach = tiling.reach();
  std::array<int, 3> best{2, 1, 1};
  double least = std::numeric_limits<double>::infinity();
  for (int x = 2; x <= reach[0]; x += 2)
    for (int y = 1; y <= reach[1]; ++y)
      for (int z = 1; z <= reach[2] && x * y * z <= room; ++z) {
        const std::array tile{x, even_cut(reach[1], y), even_cut(reach[2], z)};
        // This counts a vector's neighbours in other tiles, each of which has to be fetched again.
        double surface = 0;
        for (int axis = 0; axis < 3; ++axis) surface += tile[axis] < reach[axis] ? 2.0 / tile[axis] : 0;
        // The cache holds three slices of the input, the surface of one, and one slice of another field.
        if (surface > least || (4 + surface) * tile[0] * tile[1] * tile[2] / 2 > room) continue;
        least = surface;
        best = tile;
      }
  return best;
}

abi::CacheHints choose_hints(const SweepTuning& tuning, const Placement& placement, std::size_t link_bytes,
                             std::size_t spinor_bytes) {
  const std::size_t spinors = 3 * spinor_bytes;
  const std::size_t working_set = link_bytes + spinors;
  return {.prefetch = tuning.prefetch.value_or(working_set > placement.cache_per_thread * placement.threads),
          .stream_links = tuning.stream_links.value_or(working_set > placement.cache_per_rank &&
                                                       non_temporal_prefetch_pays()),
          .stream_stores = tuning.stream_stores.value_or(spinors > placement.cache_per_rank / 2)};
}

bool choose_fusion(const SweepTuning& tuning, const Placement& placement, std::size_t link_bytes, int blocks,
                   double gathered_share) {
  return tuning.fuse.value_or(link_bytes > placement.cache_per_thread * placement.threads && blocks <= 2 &&
                              gathered_share <= 0.1);
}

bool sixteen_bits_pay(const abi::Backend& backend, const Placement& placement, double bytes) {
  // With short SIMD vectors, arithmetic limits the speed at any lattice size.
  return backend.lanes[index_of(Precision::i16)] >= 4 &&
         bytes > static_cast<double>(placement.cache_per_rank) / 2;
}

bool wilson_batches_pay(const abi::Backend& backend, const Placement& placement, double bytes) {
  const int lanes = backend.lanes[index_of(Precision::f32)];
  // On a small lattice the sources share the latency of barriers and messages, and on a large one they share
  // the loads of the links. At sizes in between, one source stays in a cache that several would overflow.
  const bool small = 4 * bytes < static_cast<double>(placement.cache_per_thread * placement.threads);
  return small ? lanes >= 8 : lanes >= 16 && sixteen_bits_pay(backend, placement, bytes);
}

bool clover_batches_pay(const abi::Backend& backend) { return backend.lanes[index_of(Precision::f32)] >= 8; }

}  // namespace ql
