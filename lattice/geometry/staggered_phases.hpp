// The signs eta_mu of staggered quarks.
#pragma once

#include "base/coord.hpp"
#include "kernels/abi/sites.hpp"

namespace ql {

/// eta_mu is -1 to the sum of the coordinates that come before mu.
enum class StaggeredPhases {
  /// The phases count the axes in the order x, y, z, t.
  plain,
  /// The phases count the axes in the order t, x, y, z.
  milc,
  /// Every sign is 1, as for an operator whose links already hold the phases.
  none,
};

constexpr abi::StaggeredSigns signs_of(StaggeredPhases phases) {
  abi::StaggeredSigns signs{};
  for (int mu = 0; mu < axes; ++mu) {
    const std::uint32_t earlier_axes = (1U << mu) - 1;
    if (phases == StaggeredPhases::plain) signs.counted_axes[mu] = earlier_axes;
    if (phases == StaggeredPhases::milc && mu != time_axis)
      signs.counted_axes[mu] = earlier_axes | 1U << time_axis;
  }
  return signs;
}

}  // namespace ql
