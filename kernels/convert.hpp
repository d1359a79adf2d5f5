// Changes of precision. The 64-bit lane group is the first half of the narrower one, so no table is needed.
#pragma once

#include "kernels/abi.hpp"
#include "kernels/storage.hpp"

namespace ql::kernels {
namespace {

/// The compiler turns this loop into one conversion per part.
template <class To, class From, int lanes>
inline QL_INLINE void convert_lanes(typename To::Real* __restrict to, int first_to,
                                    const typename From::Real* __restrict from, int first_from) {
  QL_UNROLL for (int part = 0; part < 2; ++part) for (int lane = 0; lane < lanes; ++lane)
      to[position<To>(first_to + lane, part)] =
          static_cast<typename To::Real>(from[position<From>(first_from + lane, part)]);
}

template <class Narrow, class Wide>
void narrow(const abi::Convert& args, abi::Range vectors) {
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
    for (int block = 0; block < args.blocks; ++block)
      for (int k = 0; k < args.out_components; ++k) {
        auto* const to =
            Blocks<Narrow, 1>::address(args.out, (vector * args.blocks + block) * args.out_components + k);
        if (args.split * Wide::lanes < Narrow::lanes) store(to, Narrow::splat(0));
        for (int half = 0; half < args.split; ++half) {
          const std::int64_t from =
              ((vector * args.split + half) * args.blocks + block) * args.in_components + k;
          convert_lanes<Narrow, Wide, Wide::lanes>(to, half * Wide::lanes,
                                                   Blocks<Wide, 1>::address(args.in, from), 0);
        }
      }
}

template <class Wide, class Narrow>
void widen(const abi::Convert& args, abi::Range vectors) {
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
    for (int half = 0; half < args.split; ++half)
      for (int block = 0; block < args.blocks; ++block)
        for (int k = 0; k < args.out_components; ++k) {
          const std::int64_t to =
              ((vector * args.split + half) * args.blocks + block) * args.out_components + k;
          const std::int64_t from = (vector * args.blocks + block) * args.in_components + k;
          convert_lanes<Wide, Narrow, Wide::lanes>(Blocks<Wide, 1>::address(args.out, to), 0,
                                                   Blocks<Narrow, 1>::address(args.in, from),
                                                   half * Wide::lanes);
        }
}

}  // namespace
}  // namespace ql::kernels
