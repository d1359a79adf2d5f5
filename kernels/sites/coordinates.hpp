#pragma once

#include "kernels/abi/sites.hpp"
#include "kernels/simd/unroll.hpp"

namespace ql::kernels {
namespace {

/// A coordinate, within the rank's block, of the site in one lane of a vector.
inline QL_INLINE int local_coordinate(const abi::SiteMap& map, std::int64_t vector, int lane, int axis) {
  const int x = map.first_sites[vector * abi::axes + axis] + map.lane_shifts[lane * abi::axes + axis];
  return x >= map.local[axis] ? x - map.local[axis] : x;
}

}  // namespace
}  // namespace ql::kernels
