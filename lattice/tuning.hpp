// Choices that change the speed of a sweep and never its result, with their defaults from the cache sizes.
#pragma once

#include <cstddef>
#include <optional>

#include "comm/placement.hpp"
#include "kernels/abi.hpp"
#include "lattice/tiling.hpp"

namespace ql {

/// What is not given is chosen.
struct Tuning {
  std::optional<int> block_y, block_z;
  std::optional<bool> prefetch, stream_links, stream_stores;
};

Blocking choose_blocking(const Tuning& tuning, const Placement& placement, int parts, const LaneGroup& group);

/// For repeated sweeps through links and spinor fields of these sizes.
abi::CacheHints choose_hints(const Tuning& tuning, const Placement& placement, std::size_t link_bytes,
                             std::size_t spinor_bytes);

}  // namespace ql
