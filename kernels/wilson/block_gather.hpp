// The sum of the eight legs of a Wilson hop, for sites with many blocks.
#pragma once

#include "kernels/wilson/schedules.hpp"

namespace ql::kernels {
namespace {

/// Four passes, one for each upper spin and each half of the axes. Such a pass adds to two spins only, so that
/// all its sums stay in the registers.
template <class F, class Input, class Between, class C = typename F::C>
inline QL_INLINE void sum_in_passes(void* slot, const SiteLegs<F>& neighbours, int block, const Input& input,
                                    const Between& between) {
  constexpr int n = abi::colours;
  for_each<4>([&](auto pass) QL_LAMBDA {
    constexpr int spin = pass % 2;
    constexpr int first_axis = pass / 2 * 2;
    constexpr int lower_spin = gamma_entries[first_axis][spin].column;
    Colours<C> upper;
    Colours<C> lower;
    if constexpr (first_axis == 0) {
      QL_UNROLL for (int c = 0; c < n; ++c) upper[c] = lower[c] = C::splat(0);
    } else {
      upper = Spins<C>::read(slot, spin);
      lower = Spins<C>::read(slot, lower_spin);
    }
    for_each<4>([&](auto later) QL_LAMBDA {
      constexpr int projector = 2 * first_axis + later;
      if constexpr (later % 2 == 0) between(2 * pass + later / 2);
      Colours<C> v = project_spin<projector, spin, C>(input(neighbours.neighbour(projector, block)));
      neighbours.cross(v, projector, spin);
      const Colours<C> neighbour = neighbours.template times<false>(projector, v);
      QL_UNROLL for (int c = 0; c < n; ++c) {
        upper[c] = projector == 0 ? neighbour[c] : upper[c] + neighbour[c];
        lower[c] = add_rotated<signed_gamma(projector, lower_spin).power>(lower[c], neighbour[c]);
      }
    });
    Spins<C>::write(slot, spin, upper);
    Spins<C>::write(slot, lower_spin, lower);
  });
}

/// Sets a slot to the sum for one block. Among the legs it calls `between` with 0 to 7, for a share of the
/// traffic with memory.
template <class F, class Input, class Between>
inline QL_INLINE void gather_block(void* slot, SiteLegs<F>& neighbours, const abi::WilsonDslash& hop, int block,
                                   const Input& input, const Between& between) {
  neighbours.start_block(hop, block, input);
  if constexpr (FewRegisters<typename F::C>) {
    sum_in_pairs<Turns::unrolled>(slot, neighbours, block, input, between);
  } else {
    sum_in_passes(slot, neighbours, block, input, between);
  }
}

}  // namespace
}  // namespace ql::kernels
