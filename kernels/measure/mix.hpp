// Mixes any number of colour vectors with the matrix of one time slice.
#pragma once

#include "kernels/measure/slice.hpp"

namespace ql::kernels {
namespace {

/// Computes n results from number `first` on, which share the loads of the input.
template <class C, int n>
inline QL_INLINE void mix_some(const abi::SliceMix& args, std::int64_t vector, int first) {
  constexpr int colours = abi::colours;
  auto sums = zeros<C, n * colours>();
  for (int i = 0; i < args.sources; ++i) {
    const Colours<C> x = Spins<C>::read(args.in, vector * args.sources + i);
    QL_UNROLL for (int j = 0; j < n; ++j) {
      const double* const entry = args.matrix + 2 * (std::ptrdiff_t{first + j} * args.sources + i);
      const C factor = C::splat(entry[0], entry[1]);
      QL_UNROLL for (int c = 0; c < colours; ++c) sums[j * colours + c] =
          madd(factor, x[c], sums[j * colours + c]);
    }
  }
  const abi::LaneMask lanes = lanes_on(args.slice, vector);
  QL_UNROLL for (int j = 0; j < n; ++j) {
    Colours<C> result = Spins<C>::read(args.out, vector * args.sources + first + j);
    QL_UNROLL for (int c = 0; c < colours; ++c) result[c] = select(lanes, sums[j * colours + c], result[c]);
    Spins<C>::write(args.out, vector * args.sources + first + j, result);
  }
}

template <class C>
QL_DEVICE void mix_on_slice(const abi::SliceMix& args, abi::Range items) {
  constexpr int together = FewRegisters<C> ? 1 : 3;
  for (std::int64_t item = items.begin; item < items.end; ++item) {
    int first = 0;
    for (; first + together <= args.sources; first += together)
      mix_some<C, together>(args, args.slice.items[item], first);
    for (; first < args.sources; ++first) mix_some<C, 1>(args, args.slice.items[item], first);
  }
}

}  // namespace
}  // namespace ql::kernels
