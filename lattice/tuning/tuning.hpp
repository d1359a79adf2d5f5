// Choices that change the speed of a sweep, and its result only by rounding, with defaults from the cache
// sizes.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "arch/backends.hpp"
#include "base/options.hpp"
#include "comm/placement.hpp"
#include "kernels/abi/backend.hpp"
#include "lattice/geometry/stencil_table.hpp"

namespace ql {

/// Here and below, what is not given is chosen.
struct SweepTuning {
  std::optional<bool> prefetch, stream_links, stream_stores, fuse;
};

struct Tuning {
  std::optional<int> block_y, block_z, slabs;
  std::array<SweepTuning, abi::precisions> sweeps;

  SweepTuning& operator[](Precision precision) { return sweeps[index_of(precision)]; }
  const SweepTuning& operator[](Precision precision) const { return sweeps[index_of(precision)]; }
};

/// The choices by name, for options, tuning files and the tuner.
struct TileKnob {
  std::string_view key;
  std::optional<int> Tuning::* member;
  int axis;
};
inline constexpr std::array<TileKnob, 3> tile_knobs{
    {{"block_z", &Tuning::block_z, 2}, {"block_y", &Tuning::block_y, 1}, {"slabs", &Tuning::slabs, 3}}};

struct SweepKnob {
  std::string_view key;
  std::optional<bool> SweepTuning::* member;
};
inline constexpr std::array<SweepKnob, 4> sweep_knobs{{{"fuse", &SweepTuning::fuse},
                                                       {"prefetch", &SweepTuning::prefetch},
                                                       {"stream_links", &SweepTuning::stream_links},
                                                       {"stream_stores", &SweepTuning::stream_stores}}};

constexpr std::string_view switch_name(std::optional<bool> on) { return !on ? "auto" : *on ? "on" : "off"; }
/// From options that have those keys.
void read_tiles(Tuning& tuning, const Options& options);
SweepTuning sweep_tuning(const Options& options);

/// Also writes what it has chosen into `tuning`.
Blocking choose_blocking(Tuning& tuning, const Placement& placement, int parts, const LaneGroup& group);

/// For a hop on fields whose vectors are this large, by a thread with this much cache.
OwnTiles choose_tiles(std::size_t cache_bytes, const Tiling& tiling, std::size_t vector_bytes);

/// For repeated sweeps through links and spinor fields of these sizes.
abi::CacheHints choose_hints(const SweepTuning& tuning, const Placement& placement, std::size_t link_bytes,
                             std::size_t spinor_bytes);

/// Whether to make two hops in one sweep, with this many blocks at a site and this share of seams.
bool choose_fusion(const SweepTuning& tuning, const Placement& placement, std::size_t link_bytes, int blocks,
                   double boundary_share);

/// Whether an operator that moves this many bytes in 32 bits gains more by halving them than unpacking costs.
bool sixteen_bits_pay(const abi::Backend& backend, const Placement& placement, double bytes);

/// Whether a Wilson solve gains by taking several sources at once, if its operator moves this many bytes for
/// one in 32 bits.
bool wilson_batches_pay(const abi::Backend& backend, const Placement& placement, double bytes);
/// The same with a clover term, whose loads are shared too.
bool clover_batches_pay(const abi::Backend& backend);

}  // namespace ql
