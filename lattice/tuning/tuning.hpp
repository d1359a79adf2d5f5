// Tuning choices change the speed of a sweep, but change its result only by rounding. Their defaults follow
// from the cache sizes.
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

/// In this struct and in Tuning, the library chooses any value that is not set.
struct SweepTuning {
  std::optional<bool> prefetch, stream_links, stream_stores, fuse;
};

struct Tuning {
  std::optional<int> block_y, block_z, slabs;
  std::array<SweepTuning, abi::precisions> sweeps;

  SweepTuning& operator[](Precision precision) { return sweeps[index_of(precision)]; }
  const SweepTuning& operator[](Precision precision) const { return sweeps[index_of(precision)]; }
};

/// The knobs give each choice a name, which the options, the tuning files and the tuner share.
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
/// These two read the choices from options that have the knobs' keys.
void read_tiles(Tuning& tuning, const Options& options);
SweepTuning sweep_tuning(const Options& options);

/// Chooses the tile sizes and slabs that `tuning` leaves unset, and also stores them in `tuning`.
Blocking choose_blocking(Tuning& tuning, const Placement& placement, int parts, const LaneGroup& group);

/// Chooses the tiles for a Dslash on fields with `vector_bytes` per vector, where a thread has `cache_bytes` of
/// cache.
OwnTiles choose_tiles(std::size_t cache_bytes, const Tiling& tiling, std::size_t vector_bytes);

/// Chooses the cache hints for repeated sweeps through links and spinor fields of these sizes.
abi::CacheHints choose_hints(const SweepTuning& tuning, const Placement& placement, std::size_t link_bytes,
                             std::size_t spinor_bytes);

/// Whether to apply both hopping terms of the Schur operator in one fused sweep. `blocks` is the number of
/// spinors at a site, and `gathered_share` is the fraction of the links that boundary sites read again.
bool choose_fusion(const SweepTuning& tuning, const Placement& placement, std::size_t link_bytes, int blocks,
                   double gathered_share);

/// Whether 16-bit storage saves more in memory traffic than it costs in unpacking, for an operator that moves
/// this many bytes in 32 bits.
bool sixteen_bits_pay(const abi::Backend& backend, const Placement& placement, double bytes);

/// Whether a Wilson solve gains by taking several sources at once. `bytes` is what its operator moves for one
/// source in 32 bits.
bool wilson_batches_pay(const abi::Backend& backend, const Placement& placement, double bytes);
/// Whether a clover solve gains by taking several sources at once. The sources then share the loads of the
/// clover term too.
bool clover_batches_pay(const abi::Backend& backend);

}  // namespace ql
