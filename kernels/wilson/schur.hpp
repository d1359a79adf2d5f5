// Both hops of the Schur operator in one sweep, which reads each link once: gather to a site, apply its term,
// and scatter back through the same eight links. lattice/geometry/fused_table.hpp says where the legs are
// collected.
#pragma once

#include "kernels/wilson/dslash.hpp"
#include "kernels/wilson/schedules.hpp"

namespace ql::kernels {
namespace {

/// Turns the first hop's sum of legs into its result, with the scale of the links applied for the way back.
template <class F, bool twisted, class Scale>
QL_NOINLINE void turn_round(void* middle, const abi::WilsonDslash& first, std::int64_t vector, int block,
                            const Scale& scale, bool stores) {
  using Plain = Floating<typename F::C>;
  if (!is_one(first.on_dslash))
    write_by_chirality<Plain>(middle, 0, false, [&](int chirality) QL_LAMBDA {
      return apply_diagonal_term<F, twisted>(first.on_dslash, vector, chirality,
                                             Chirality<Plain>(middle, 0, chirality));
    });
  if (stores) Spinors<F>::write(first.out, vector * first.blocks + block, Slots<F>::read(middle, 0));
  if constexpr (!__is_same(Scale, Unit)) put_scaled<F>(middle, Slots<F>::read(middle, 0), scale);
}

/// Adds the legs that lead back from a site to its neighbours' slots.
template <class F, int rows, class Between, class C = typename F::C>
inline QL_INLINE void scatter(const abi::WilsonDslash& second, const abi::Return& way_back, int block,
                              const void* middle, typename F::View links, const ComputedRows<C>& computed,
                              const Between& between) {
  constexpr int n = abi::colours;
  const Column<Slots<F>, typename C::Real> slots(second.accumulators, block, second.blocks);
  const std::ptrdiff_t flip = direction_of(second, 0);
  alignas(64) typename C::Real weighted[Slots<F>::words];
  const void* spatial = middle;
  if (second.spatial_weight != 1) [[unlikely]] {
    put_scaled<F>(weighted, Slots<F>::read(middle, 0), C::splat(second.spatial_weight));
    spatial = weighted;
  }
  for_each<abi::directions>([&](auto outward) QL_LAMBDA {
    between(outward);
    const std::ptrdiff_t direction = outward ^ flip;
    const abi::Scatter neighbour = way_back.neighbours[direction];
    if (neighbour.accumulator < 0) [[unlikely]]
      return;
    constexpr int projector = outward ^ 1;
    auto* const slot = slots[neighbour.accumulator];
    const auto before = Slots<F>::view(way_back.neighbours[direction].first[flip] ? zero_slot<C> : slot, 0);
    const auto put = [&](int k, C total) QL_LAMBDA { store(slot + k * Vectors<C>::words, total); };
    const Link<F, rows> link(links, direction, computed[outward]);
    for_each<2>([&](auto spin) QL_LAMBDA {
      const Colours<C> v =
          project_spin<projector, spin, C>(Slots<F>::view(outward < first_temporal ? spatial : middle, 0));
      Colours<C> product;
      QL_UNROLL for (int c = 0; c < n; ++c) product[c] = link.template times<true>(v, c);
      if (neighbour.permutation != 0) [[unlikely]] {
        const abi::LanePermutation& permutation = second.table.permutations[neighbour.permutation];
        permute_all(product, permutation.from);
        if (permutation.phased) [[unlikely]]
          apply_phases(product, second.table, neighbour.permutation);
      }
      for_each<n>([&](auto c) QL_LAMBDA { add_projected<projector, spin * n + c>(before, product[c], put); });
    });
  });
}

template <class F, int rows>
void schur_sweep(const abi::WilsonSchur& args, abi::Range steps) {
  using C = typename F::C;
  using Links = SiteLinks<F, rows>;
  const abi::WilsonDslash& first = args.first;
  const abi::WilsonDslash& second = args.second;
  Operands operands = operands_of(second);
  // The step that completes a vector has just read it.
  operands.remove(first.in);
  Operands updated;
  if (args.before != nullptr) updated.add(*args.before);
  WantedCoefficients<F, Links::bytes, 2> coefficients;
  WantedSpinors<F> there;
  WantedSpinors<F> back;
  const auto going = [&](int share, bool /*taken*/ = true) QL_LAMBDA {
    coefficients.prefetch_share(share);
    there.prefetch_share(share);
  };
  const auto returning = [&](int share) QL_LAMBDA {
    coefficients.prefetch_share(abi::directions + share);
    back.prefetch_share(share);
  };
  for (Position at = Position::first(first, steps.begin); at.step < steps.end; at = at.next(first)) {
    if (first.hints.prefetch) {
      const Position next = at.next(first);
      const abi::Return& coming = args.returns[next.step];
      prefetch_table(&coming);
      prefetch_legs(first, next.step);
      coefficients.start(Links::address(first.links, next.vector(first)), first.hints);
      coefficients.add_clover(0, first, next.vector(first));
      there.clear();
      there.add_neighbours(first, next);
      if (coming.updated >= 0) there.add(updated, std::int64_t{coming.updated} * first.blocks + next.block);
      back.clear();
      for (unsigned cold = coming.cold; cold != 0; cold &= cold - 1)
        back.add_slot(slot_of<F>(second, coming.neighbours[__builtin_ctz(cold)].accumulator, next.block));
      if (coming.stores) back.add(first.out, next.index(first));
      if (coming.finished >= 0) {
        coefficients.add_clover(1, second, coming.finished);
        back.add(operands, std::int64_t{coming.finished} * first.blocks + next.block);
      }
    }

    const std::int64_t vector = at.vector(first);
    const abi::Return& way_back = args.returns[at.step];
    if (args.before != nullptr && way_back.updated >= 0)
      run_on_block<F>(*args.before, way_back.updated, at.block / args.before->depth,
                      std::int64_t{way_back.updated} * first.blocks + at.block);
    alignas(64) typename C::Real middle[Slots<F>::words];
    const auto turn_back = [&](const auto& scale) QL_LAMBDA {
      if (first.on_dslash.twisted_mass != 0) [[unlikely]] {
        turn_round<F, true>(middle, first, vector, at.block, scale, way_back.stores);
      } else {
        turn_round<F, false>(middle, first, vector, at.block, scale, way_back.stores);
      }
    };
    if constexpr (FewRegisters<C>) {
      LoneLegs<F, rows> neighbours;
      neighbours.start(first, at.step);
      neighbours.start_block(first, at.block, AsStored{});
      sum_in_pairs<Turns::rolled>(middle, neighbours, at.block, AsStored{}, going);
      turn_back(Unit{});
      scatter_in_pairs(second, way_back, at.block, middle, neighbours, returning);
    } else {
      const auto links = Links::view(first.links, vector);
      ComputedRows<C> computed;
      put_scaled<F>(middle, gather<F, rows>(first, at, all_directions, links, computed, going), links.scale());
      turn_back(links.scale());
      scatter<F, rows>(second, way_back, at.block, middle, links, computed, returning);
    }
    if (way_back.finished >= 0)
      finish_block<F>(second, way_back.finished, at.block, slot_of<F>(second, way_back.accumulator, at.block));
  }
  if (second.hints.stream_stores) C::end_streaming();
}

template <class F>
void wilson_schur(const abi::WilsonSchur& args, abi::Range steps) {
  (args.first.link_rows == abi::colours ? schur_sweep<F, abi::colours>
                                        : schur_sweep<F, abi::fewest_rows>)(args, steps);
}

}  // namespace
}  // namespace ql::kernels
