// The lanes of a vector that lie on a time slice, and their plane waves.
#pragma once

#include "kernels/abi/measure.hpp"
#include "kernels/simd/storage.hpp"
#include "kernels/sites/coordinates.hpp"

namespace ql::kernels {
namespace {

inline QL_INLINE abi::LaneMask lanes_on(const abi::Slice& slice, std::int64_t vector) {
  if (!slice.shares_vectors) return first_lanes(slice.map.live_lanes);
  abi::LaneMask lanes = 0;
  for (int lane = 0; lane < slice.map.live_lanes; ++lane)
    if (local_coordinate(slice.map, vector, lane, abi::axes - 1) == slice.time)
      lanes |= abi::LaneMask{1} << lane;
  return lanes;
}

/// The vector whose lanes hold number(lane), which points to a real and an imaginary part.
template <class C, class NumberOf>
inline QL_INLINE C gathered(const NumberOf& number) {
  if constexpr (Threaded<C>) {
    const double* const own = number(C::Target::lane());
    return {own[0], own[1]};
  } else {
    alignas(C) double parts[2 * C::lanes];
    QL_UNROLL for (int lane = 0; lane < C::lanes; ++lane) {
      const double* const own = number(lane);
      parts[position<C>(lane, 0)] = own[0];
      parts[position<C>(lane, 1)] = own[1];
    }
    return C::load(parts);
  }
}

/// Adds the terms of one item to the sums of all momenta.
template <class C>
class MomentumSums {
 public:
  QL_INLINE MomentumSums(const abi::SliceSums& args, std::int64_t item) : args_(args), item_(item) {
    const abi::SiteMap& map = args.slice.map;
    const abi::LaneMask lanes = lanes_on(args.slice, vector());
    const double* phases = args.phases;
    for (int momentum = 0; momentum < args.momenta; ++momentum) {
      C wave = select(lanes, C::splat(1), C::splat(0));
      for (int axis = 0; axis < abi::axes - 1; phases += 2 * map.local[axis++])
        wave = wave * gathered<C>([&](int lane) QL_LAMBDA {
                 return phases + 2 * local_coordinate(map, vector(), lane < map.live_lanes ? lane : 0, axis);
               });
      waves_[momentum] = wave;
    }
  }

  QL_INLINE std::int64_t vector() const { return args_.slice.items[item_]; }

  /// The sums of one momentum start `stride` after those of the one before.
  template <int n>
  QL_INLINE void add(std::int64_t first, int stride, const Values<C, n>& terms) const {
    for (int momentum = 0; momentum < args_.momenta; ++momentum, first += stride)
      QL_UNROLL for (int k = 0; k < n; ++k)
          add_to_sum(args_.sums, item_, first + k, waves_[momentum] * terms[k]);
  }

 private:
  const abi::SliceSums& args_;
  std::int64_t item_;
  C waves_[abi::most_momenta];
};

template <class C, int n>
inline QL_INLINE Values<C, n> zeros() {
  Values<C, n> values;
  QL_UNROLL for (C& value : values.at) value = C::splat(0);
  return values;
}

}  // namespace
}  // namespace ql::kernels
