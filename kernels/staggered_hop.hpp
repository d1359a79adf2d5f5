// The staggered hop. It does little with each link, so it is a matter of keeping their stream coming.
#pragma once

#include "kernels/abi/staggered.hpp"
#include "kernels/algebra.hpp"
#include "kernels/colour.hpp"
#include "kernels/neighbour.hpp"
#include "kernels/prefetch.hpp"

namespace ql::kernels {
namespace {

template <class F>
using ColourVectors = Blocks<F, abi::colours>;

/// The neighbour beyond a boundary of the rank or the lattice.
template <class F, class C>
QL_NOINLINE void cross_colours(Colours<C>& values, const abi::Plan& plan, const abi::Leg& leg, BlockOf which) {
  cross_edge<F>(values, plan, leg, which);
}

template <class F, class C = typename F::C>
inline QL_INLINE Colours<C> neighbour_colours(const abi::StaggeredHop& hop, const abi::Leg& leg, int block) {
  Colours<C> v = ColourVectors<F>::read(hop.in, std::int64_t{leg.vector} * hop.blocks + block);
  // They are rounded as a halo would round them, so that a rank boundary changes no bit.
  QL_UNROLL for (C& component : v.at) component = as_stored(component);
  if (leg.edge == 0) return v;
  const abi::Edge& edge = hop.plan.edges[leg.edge];
  if (edge.owners > 0 || edge.phased) [[unlikely]] {
    Colours<C> beyond = v;
    cross_colours<F>(beyond, hop.plan, leg, {block, hop.blocks});
    return beyond;
  }
  permute_all(v, edge.from);
  return v;
}

/// Adds one term's legs at a step. The first source of each step also asks for the next step's links.
template <class F, int rows, class C>
inline QL_INLINE void add_term(Colours<C>& total, const abi::StaggeredHop& hop, int term, std::int64_t step,
                               int block) {
  constexpr int n = abi::colours;
  constexpr bool compressed = rows < n;
  using Links = Blocks<F, compressed ? abi::compressed_staggered_links : abi::whole_staggered_links>;
  const abi::Leg* const legs = hop.plan.legs + step * hop.plan.legs_per_step + term * abi::directions;
  const auto links = Links::view(hop.terms[term].links, hop.plan.vectors[step]);
  const void* const next_links = Links::address(hop.terms[term].links, hop.plan.vectors[step + 1]);
  const bool leads = block == __builtin_ctzll(~hop.idle);

  Colours<C> sum;
  QL_UNROLL for (C& component : sum.at) component = C::splat(0);
  QL_NO_UNROLL for (int direction = 0; direction < abi::directions; ++direction) {
    if (hop.hints.prefetch) {
      if (leads && hop.hints.stream_links)
        prefetch<Reuse::none, Links::bytes, abi::directions>(next_links, direction);
      if (leads && !hop.hints.stream_links)
        prefetch<Reuse::soon, Links::bytes, abi::directions>(next_links, direction);
      if (const abi::Leg& coming = legs[hop.plan.legs_per_step + direction]; coming.cold)
        prefetch<Reuse::soon, ColourVectors<F>::bytes>(
            ColourVectors<F>::address(hop.in, std::int64_t{coming.vector} * hop.blocks + block));
    }
    const Colours<C> v = neighbour_colours<F>(hop, legs[direction], block);
    const Link<F, rows> link(links, direction);
    QL_UNROLL for (int c = 0; c < rows; ++c) sum[c] = sum[c] + link.template times<false>(v, c);
    if constexpr (compressed)
      sum[n - 1] =
          madd(links[abi::directions * rows * n + direction], link.template times<false>(v, n - 1), sum[n - 1]);
  }
  const C weight = scaled(links.scale(), C::splat(hop.terms[term].weight));
  QL_UNROLL for (int c = 0; c < n; ++c) total[c] = real_madd(weight, sum[c], total[c]);
}

template <class F>
void staggered_hop(const abi::StaggeredHop& hop, abi::Range steps) {
  using C = typename F::C;
  Operands operands;
  operands.add(hop.x);
  operands.add(hop.out);
  if (hop.then != nullptr) operands.add(*hop.then);
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    const std::int64_t vector = hop.plan.vectors[step];
    if (hop.hints.prefetch)
      prefetch_table<abi::max_staggered_terms * abi::directions>(hop.plan.legs + step * hop.plan.legs_per_step);
    for (int source = 0; source < hop.blocks; ++source) {
      if (is_idle(hop.idle, source)) continue;
      const std::int64_t block = vector * hop.blocks + source;
      if (hop.hints.prefetch)
        for (const void* field : operands)
          prefetch<Reuse::soon, ColourVectors<F>::bytes>(
              ColourVectors<F>::address(field, std::int64_t{hop.plan.vectors[step + 1]} * hop.blocks + source));

      Colours<C> total;
      QL_UNROLL for (C& component : total.at) component = C::splat(0);
      QL_NO_UNROLL for (int term = 0; term < hop.term_count; ++term) {
        if (hop.terms[term].compressed) {
          add_term<F, abi::fewest_rows>(total, hop, term, step, source);
        } else {
          add_term<F, abi::colours>(total, hop, term, step, source);
        }
      }
      if (hop.x != nullptr) {
        const Colours<C> x = ColourVectors<F>::read(hop.x, block);
        QL_UNROLL for (int c = 0; c < abi::colours; ++c) total[c] =
            real_madd(C::splat(hop.on_x), x[c], total[c]);
      }
      ColourVectors<F>::write(hop.out, block, total);
      if (hop.then != nullptr) run_on_block<F, abi::colours>(*hop.then, vector, source, block);
    }
  }
}

}  // namespace
}  // namespace ql::kernels
