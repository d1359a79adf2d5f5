// Both hops of the Schur operator in one sweep, which reads each link once: gather to a site, apply its term,
// and scatter back through the same eight links. lattice/fused_plan.hpp says where the legs are collected.
#pragma once

#include "kernels/paired_legs.hpp"
#include "kernels/wilson_hop.hpp"

namespace ql::kernels {
namespace {

/// Turns the first hop's sum of legs into its result, with the scale of the links applied for the way back.
template <class F, bool twisted, class Scale>
QL_NOINLINE void turn_round(void* middle, const abi::WilsonHop& first, std::int64_t vector, int block,
                            const Scale& scale, bool stores) {
  using Plain = Floating<typename F::C>;
  if (!is_one(first.on_hop))
    write_by_chirality<Plain>(middle, 0, false, [&](int chirality) QL_LAMBDA {
      return apply_site_term<F, twisted>(first.on_hop, vector, chirality,
                                         read_chirality<Plain>(middle, 0, chirality));
    });
  if (stores) Spinors<F>::write(first.out, vector * first.blocks + block, Slots<F>::read(middle, 0));
  if constexpr (!__is_same(Scale, Unit)) put_scaled<F>(middle, Slots<F>::read(middle, 0), scale);
}

/// Adds the legs that lead back from a site to its neighbours' slots.
template <class F, int rows, class Ahead, class C = typename F::C>
inline QL_INLINE void scatter(const abi::WilsonHop& second, const abi::Return& way_back, int block,
                              const void* middle, typename F::View links, const ComputedRows<C>& computed,
                              const Ahead& ahead) {
  constexpr int n = abi::colours;
  const Column<Slots<F>, typename C::Real> slots(second.slots, block, second.blocks);
  const std::ptrdiff_t flip = direction_of(second, 0);
  alignas(64) typename C::Real weighted[Slots<F>::words];
  const void* spatial = middle;
  if (second.spatial_weight != 1) [[unlikely]] {
    put_scaled<F>(weighted, Slots<F>::read(middle, 0), C::splat(second.spatial_weight));
    spatial = weighted;
  }
  for_each<abi::directions>([&](auto outward) QL_LAMBDA {
    ahead.prefetch_share(outward);
    const std::ptrdiff_t direction = outward ^ flip;
    const abi::Scatter leg = way_back.legs[direction];
    if (leg.slot < 0) [[unlikely]]
      return;
    constexpr int projector = outward ^ 1;
    auto* const slot = slots[leg.slot];
    const auto before = Slots<F>::view(way_back.legs[direction].first[flip] ? zero_slot<C> : slot, 0);
    const auto put = [&](int k, C total) QL_LAMBDA { store(slot + k * Vectors<C>::words, total); };
    const Link<F, rows> link(links, direction, computed[outward]);
    for_each<2>([&](auto spin) QL_LAMBDA {
      const Colours<C> v =
          project_spin<projector, spin, C>(Slots<F>::view(outward < first_temporal ? spatial : middle, 0));
      Colours<C> product;
      QL_UNROLL for (int c = 0; c < n; ++c) product[c] = link.template times<true>(v, c);
      if (leg.edge != 0) [[unlikely]] {
        const abi::Edge& edge = second.plan.edges[leg.edge];
        permute_all(product, edge.from);
        if (edge.phased) [[unlikely]]
          apply_phases(product, second.plan, leg.edge);
      }
      for_each<n>([&](auto c) QL_LAMBDA { add_projected<projector, spin * n + c>(before, product[c], put); });
    });
  });
}

template <class F, int rows>
void schur_sweep(const abi::WilsonSchur& args, abi::Range steps) {
  using C = typename F::C;
  using Links = SiteLinks<F, rows>;
  const abi::WilsonHop& first = args.first;
  const abi::WilsonHop& second = args.second;
  Operands operands = operands_of(second);
  // The step that completes a vector has just read it.
  operands.remove(first.in);
  Operands updated;
  if (args.before != nullptr) updated.add(*args.before);
  Lookahead<F, Links::bytes / 2> there;
  Lookahead<F, Links::bytes / 2> back;
  for (Position at = Position::first(first, steps.begin); at.step < steps.end; at = at.next(first)) {
    if (first.hints.prefetch) {
      const Position next = at.next(first);
      const std::int64_t vector = first.plan.vectors[next.step];
      const abi::Return& coming = args.returns[next.step];
      prefetch_table(&coming);
      there.start(Links::address(first.links, vector), first.hints);
      there.add_neighbours(first, next);
      there.add_clover(first, vector);
      if (coming.updated >= 0)
        there.add_operands(updated, std::int64_t{coming.updated} * first.blocks + next.block);
      back.start(Links::address(first.links, vector) + Links::words / 2, first.hints);
      for (unsigned cold = coming.cold; cold != 0; cold &= cold - 1)
        back.add_slot(slot_of<F>(second, coming.legs[__builtin_ctz(cold)].slot, next.block));
      if (coming.stores) back.add_spinor(first.out, vector * first.blocks + next.block);
      if (coming.finished >= 0) {
        back.add_clover(second, coming.finished);
        back.add_operands(operands, std::int64_t{coming.finished} * first.blocks + next.block);
      }
    }

    const std::int64_t vector = first.plan.vectors[at.step];
    const abi::Return& way_back = args.returns[at.step];
    if (args.before != nullptr && way_back.updated >= 0)
      run_on_block<F>(*args.before, way_back.updated, at.block / args.before->depth,
                      std::int64_t{way_back.updated} * first.blocks + at.block);
    alignas(64) typename C::Real middle[Slots<F>::words];
    const auto turn_back = [&](const auto& scale) QL_LAMBDA {
      if (first.on_hop.twist != 0) [[unlikely]] {
        turn_round<F, true>(middle, first, vector, at.block, scale, way_back.stores);
      } else {
        turn_round<F, false>(middle, first, vector, at.block, scale, way_back.stores);
      }
    };
    if constexpr (FewRegisters<C>) {
      LoneLegs<F, rows> legs;
      legs.start(first, at.step);
      legs.start_block(first, at.block, AsStored{});
      sum_in_pairs<Turns::rolled>(middle, legs, at.block, AsStored{},
                                  [&](int share) QL_LAMBDA { there.prefetch_share(share); });
      turn_back(Unit{});
      scatter_in_pairs(second, way_back, at.block, middle, legs,
                       [&](int share) QL_LAMBDA { back.prefetch_share(share); });
    } else {
      const auto links = Links::view(first.links, vector);
      ComputedRows<C> computed;
      put_scaled<F>(middle, gather<F, rows>(first, at, all_directions, links, computed, there), links.scale());
      turn_back(links.scale());
      scatter<F, rows>(second, way_back, at.block, middle, links, computed, back);
    }
    if (way_back.finished >= 0)
      finish_block<F>(second, way_back.finished, at.block, slot_of<F>(second, way_back.slot, at.block));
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
