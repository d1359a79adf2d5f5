// These kernels make both Dslashes of the staggered Schur operator in one sweep, which reads each link once. A
// step gathers the hopping term of a site, and scatters it back through the same links.
// lattice/geometry/fused_table.hpp explains the accumulators that receive it, and the boundary sites.
#pragma once

#include "kernels/staggered/dslash.hpp"

namespace ql::kernels {
namespace {

template <class C>
using ColourAccumulators = ColourVectors<Floating<C>>;

template <class C>
alignas(64) constexpr typename C::Real empty_accumulator[ColourAccumulators<C>::words] = {};

/// Adds what the colour vector `middle` contributes to the second Dslash to the accumulators of its site's
/// neighbours. It calls fetch(neighbour) before each.
template <class F, class Fetch, class C = typename F::C>
inline QL_INLINE void scatter_colours(const abi::FusedSweep<abi::StaggeredDslash>& args, Position at,
                                      const Colours<C>& middle, StoredLinks<F>& site, const Fetch& fetch) {
  const abi::StaggeredStencil& stencil = args.second.stencil;
  const Neighbours<F, abi::colours> neighbours(stencil.table, stencil.in, stencil.blocks, 0);
  const Column<ColourAccumulators<C>, typename C::Real> accumulators(args.accumulators,
                                                                     {at.block, stencil.blocks});
  const abi::Scatter* const targets = args.scatters + at.step * stencil.table.neighbours_per_step;
  QL_CPU_NO_UNROLL for (int term = 0; term < stencil.term_count;
                        ++term) site.with_term(term, [&](const auto& links) QL_LAMBDA {
    // The hopping term is anti-Hermitian, so a neighbour's link to this site is minus the adjoint of this
    // site's link to it.
    const C weight = scaled(links.scale(), C::splat(-stencil.terms[term].weight));
    Colours<C> v;
    QL_UNROLL for (int c = 0; c < abi::colours; ++c) v[c] = real_mul(weight, middle[c]);
    QL_CPU_NO_UNROLL for (std::ptrdiff_t direction = 0; direction < abi::directions; ++direction) {
      const std::ptrdiff_t neighbour = term * abi::directions + direction;
      fetch(neighbour);
      const abi::Scatter& target = targets[neighbour];
      if (target.accumulator < 0) [[unlikely]]
        continue;
      Colours<C> product;
      add_product<true, true>(product, links[direction], v);
      neighbours.deliver(product, {0, 0, target.permutation, false}, neighbour ^ 1, at.block);
      auto* const accumulator = accumulators[target.accumulator];
      const auto earlier = ColourAccumulators<C>::view(target.first[0] ? empty_accumulator<C> : accumulator, 0);
      QL_UNROLL for (int c = 0; c < abi::colours; ++c)
          store(accumulator + c * Vectors<C>::words, earlier[c] + product[c]);
    }
  });
}

template <class F>
void staggered_schur(const abi::FusedSweep<abi::StaggeredDslash>& args, abi::Range steps) {
  using C = typename F::C;
  const abi::StaggeredStencil& stencil = args.first.stencil;
  const abi::CacheHints hints = stencil.hints;
  Operands updated;
  if (args.before != nullptr) updated.add(*args.before);
  const Operands finished = operands_of(args.second);
  for (Position at = Position::first(stencil, steps.begin); at.step < steps.end; at = at.next(stencil)) {
    const Position next = at.next(stencil);
    const abi::Scatter* const coming_targets = args.scatters + next.step * stencil.table.neighbours_per_step;
    if (hints.prefetch) {
      const abi::Return& coming = args.returns[next.step];
      prefetch_neighbour_table(stencil.table, at.step);
      prefetch_table<abi::max_staggered_terms * abi::directions>(coming_targets);
      prefetch_table(&coming);
      if (coming.updated >= 0)
        prefetch_operands<F>(updated, std::int64_t{coming.updated} * stencil.blocks + next.block);
      if (coming.finished >= 0)
        prefetch_operands<F>(finished, std::int64_t{coming.finished} * stencil.blocks + next.block);
    }
    const auto index_of = [&](std::int64_t vector) QL_LAMBDA { return vector * stencil.blocks + at.block; };
    const abi::Return& way_back = args.returns[at.step];
    if (args.before != nullptr && way_back.updated >= 0)
      run_on_block<F, abi::colours>(*args.before, way_back.updated, at.block, index_of(way_back.updated));

    StoredLinks<F> links(stencil, at.vector(stencil));
    LinkPrefetcher<F, 2> coming_links(stencil, next.step);
    const NeighbourPrefetcher<F> coming(stencil, next);
    Colours<C> middle = zero_colours<C>();
    add_staggered_hopping_term<F>(middle, stencil, at, links, [&](std::ptrdiff_t neighbour) QL_LAMBDA {
      if (!hints.prefetch) return;
      coming_links.fetch(hints);
      coming.fetch(neighbour);
    });
    if (way_back.stores) ColourVectors<F>::write(args.first.output.out, at.index(stencil), middle);
    const Column<ColourAccumulators<C>> coming_accumulators(args.accumulators, {next.block, stencil.blocks});
    scatter_colours<F>(args, at, middle, links, [&](std::ptrdiff_t neighbour) QL_LAMBDA {
      if (!hints.prefetch) return;
      coming_links.fetch(hints);
      prefetch<Reuse::at_once, ColourAccumulators<C>::bytes>(
          coming_accumulators[coming_targets[neighbour].accumulator]);
    });

    if (way_back.finished >= 0)
      finish_colours<F>(args.second, way_back.finished, at.block,
                        ColourAccumulators<C>::read(args.accumulators, index_of(way_back.accumulator)));
  }
}

/// Gathers the neighbours that boundary sites still lack.
template <class F>
void staggered_remainder(const abi::Remainder<abi::StaggeredDslash>& args, abi::Range steps) {
  using C = typename F::C;
  const abi::StaggeredStencil& stencil = args.dslash.stencil;
  const Operands operands = operands_of(args.dslash);
  for (Position at = Position::first(stencil, steps.begin); at.step < steps.end; at = at.next(stencil)) {
    const abi::Partial partial = args.partials[at.step];
    if (const Position next = at.next(stencil); stencil.hints.prefetch) {
      const abi::Partial coming_partial = args.partials[next.step];
      prefetch_neighbour_table(stencil.table, at.step);
      prefetch_operands<F>(operands, next.index(stencil));
      if (coming_partial.accumulator >= 0)
        prefetch<Reuse::soon, ColourAccumulators<C>::bytes>(ColourAccumulators<C>::address(
            args.accumulators, std::int64_t{coming_partial.accumulator} * stencil.blocks + next.block));
      const NeighbourPrefetcher<F> coming(stencil, next);
      for (unsigned bits = coming_partial.remaining; bits != 0; bits &= bits - 1) {
        prefetch_link<F>(stencil, next.vector(stencil), __builtin_ctz(bits));
        coming.fetch(__builtin_ctz(bits));
      }
    }
    Colours<C> total =
        partial.accumulator < 0
            ? zero_colours<C>()
            : ColourAccumulators<C>::read(args.accumulators,
                                          std::int64_t{partial.accumulator} * stencil.blocks + at.block);
    StoredLinks<F> links(stencil, at.vector(stencil));
    add_staggered_hopping_term<F>(
        total, stencil, at, links, [](std::ptrdiff_t /*neighbour*/) QL_LAMBDA {},
        [&](std::ptrdiff_t neighbour) QL_LAMBDA { return (partial.remaining >> neighbour & 1) != 0; });
    finish_colours<F>(args.dslash, at.vector(stencil), at.block, total);
  }
}

}  // namespace
}  // namespace ql::kernels
