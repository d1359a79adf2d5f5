// The legs of a Wilson hop for a target with few registers: one spin of both legs of an axis at a time, with
// the sum in memory.
//
// Such a pair has one of two shapes, as its gamma matrix is real or imaginary there. All else that tells the
// eight pairs apart is an address, so a loop of four turns can serve them. Unrolled, the fused Schur sweep
// would not fit a core's cache of decoded instructions.
#pragma once

#include "kernels/wilson/links.hpp"

namespace ql::kernels {
namespace {

/// The pair with imaginary entries comes first, and has the powers 3 and 1. The other has 2 and 0.
constexpr int power_of(int shape, int member) { return (3 - shape + 2 * member) % 4; }

/// One upper spin on two axes.
struct Turn {
  constexpr Turn(int first_axis, int upper_spin)
      : spin(upper_spin), lower_spin(gamma_entries[first_axis][spin].column) {
    for (int projector = 2 * first_axis; projector < 2 * first_axis + 4; ++projector) {
      const int power = signed_gamma(projector, upper_spin).power % 4;
      projectors[1 - power % 2][1 - power / 2] = projector;
    }
  }

  std::ptrdiff_t spin, lower_spin;
  /// By shape and member.
  std::ptrdiff_t projectors[2][2] = {};
};

constexpr Turn all_turns[] = {{0, 0}, {0, 1}, {2, 0}, {2, 1}};

enum class Turns { unrolled, rolled };

/// Calls f(number, shape) for the eight pairs.
template <Turns how, class F>
inline QL_INLINE void for_each_pair(const F& f) {
  const auto both_shapes = [&](int turn)
                               QL_LAMBDA { for_each<2>([&](auto shape) QL_LAMBDA { f(turn, shape); }); };
  if constexpr (how == Turns::rolled) {
    QL_NO_UNROLL for (int turn = 0; turn < 4; ++turn) both_shapes(turn);
  } else {
    for_each<4>(both_shapes);
  }
}

/// Has the bits of project_spin.
template <int power, class C, class View>
inline QL_INLINE Colours<C> project_in_turn(const View& spinor, const Turn& turn) {
  const auto upper = spinor.unscaled(turn.spin * abi::colours);
  const auto lower = spinor.unscaled(turn.lower_spin * abi::colours);
  Colours<C> v;
  QL_UNROLL for (int c = 0; c < abi::colours; ++c) v[c] =
      as_stored(scaled(spinor.scale(), add_rotated<power>(upper[c], lower[c])));
  return v;
}

/// Sets a turn's two spins of a slot to those of `before` plus upper(colour) and i^-power lower(colour).
template <int power, class C, class Upper, class Lower>
inline QL_INLINE void add_in_turn(void* slot, const void* before, const Turn& turn, const Upper& upper,
                                  const Lower& lower) {
  const auto old_upper = Spins<C>::view(before, turn.spin);
  const auto old_lower = Spins<C>::view(before, turn.lower_spin);
  auto* const new_upper = Spins<C>::address(slot, turn.spin);
  auto* const new_lower = Spins<C>::address(slot, turn.lower_spin);
  QL_UNROLL for (int c = 0; c < abi::colours; ++c) {
    store(new_upper + c * Vectors<C>::words, old_upper[c] + upper(c));
    store(new_lower + c * Vectors<C>::words, add_rotated<4 - power>(old_lower[c], lower(c)));
  }
}

/// Sets a slot to the sum of the legs for one block. Among them it calls `between` with 0 to 7.
template <Turns how, class F, int kept, class Input, class Between, class C = typename F::C>
inline QL_INLINE void sum_in_pairs(void* slot, const SiteLegs<F, kept>& neighbours, int block,
                                   const Input& input, const Between& between) {
  for_each_pair<how>([&](int number, auto shape) QL_LAMBDA {
    const Turn& turn = all_turns[number];
    between(2 * number + shape);
    Colours<C> products[2];
    for_each<2>([&](auto member) QL_LAMBDA {
      const std::ptrdiff_t projector = turn.projectors[shape][member];
      Colours<C> v =
          project_in_turn<power_of(shape, member), C>(input(neighbours.neighbour(projector, block)), turn);
      neighbours.cross(v, projector, turn.spin);
      products[member] = neighbours.template times<false>(projector, v);
    });
    add_in_turn<power_of(shape, 0), C>(
        slot, shape == 0 && number < 2 ? zero_slot<C> : slot, turn,
        [&](int c) QL_LAMBDA { return products[0][c] + products[1][c]; },
        [&](int c) QL_LAMBDA { return products[0][c] - products[1][c]; });
  });
}

/// Adds the legs that lead back from a site to its neighbours' slots.
template <class F, int kept, class Between, class C = typename F::C>
inline QL_INLINE void scatter_in_pairs(const abi::WilsonDslash& second, const abi::Return& way_back, int block,
                                       const void* middle, const SiteLegs<F, kept>& neighbours,
                                       const Between& between) {
  const Column<Slots<F>, typename C::Real> slots(second.accumulators, block, second.blocks);
  const std::ptrdiff_t flip = direction_of(second, 0);
  for_each_pair<Turns::rolled>([&](int number, auto shape) QL_LAMBDA {
    const Turn& turn = all_turns[number];
    between(2 * number + shape);
    for_each<2>([&](auto member) QL_LAMBDA {
      // The way back has the other projector of the two.
      const std::ptrdiff_t outward = turn.projectors[shape][1 - member];
      const std::ptrdiff_t direction = outward ^ flip;
      const abi::Scatter& neighbour = way_back.neighbours[direction];
      if (neighbour.accumulator < 0) [[unlikely]]
        return;
      auto* const slot = slots[neighbour.accumulator];
      // The two legs are taken in their order if member and direction are both even or both odd.
      const bool first = neighbour.first[(direction ^ member) & 1];
      Colours<C> product = neighbours.template times<true>(
          outward, project_in_turn<power_of(shape, member), C>(Slots<F>::view(middle, 0), turn));
      if (neighbour.permutation != 0) [[unlikely]] {
        const abi::LanePermutation& permutation = second.table.permutations[neighbour.permutation];
        permute_all(product, permutation.from);
        if (permutation.phased) [[unlikely]]
          apply_phases(product, second.table, neighbour.permutation);
      }
      const auto each = [&](int c) QL_LAMBDA { return product[c]; };
      add_in_turn<power_of(shape, member), C>(slot, first ? zero_slot<C> : slot, turn, each, each);
    });
  });
}

}  // namespace
}  // namespace ql::kernels
