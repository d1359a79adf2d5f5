// The staggered Dslash.
#pragma once

#include "kernels/staggered/prefetcher.hpp"

namespace ql::kernels {
namespace {

template <class C>
inline QL_INLINE Colours<C> zero_colours() {
  Colours<C> zero;
  QL_UNROLL for (C& component : zero.at) component = C::splat(0);
  return zero;
}

/// Adds the wanted neighbours of one block to `total`. It calls fetch(neighbour) before each.
template <class F, Region region = Region::anywhere, class Links, class Fetch, class Wanted = EveryNeighbour,
          class C = typename F::C>
inline QL_INLINE void add_staggered_hopping_term(Colours<C>& total, const abi::StaggeredStencil& stencil,
                                                 Position at, Links& site, const Fetch& fetch,
                                                 const Wanted& wanted = {}) {
  const Neighbours<F, abi::colours, abi::colours, Lookup::each_time, region> neighbours(
      stencil.table, stencil.in, stencil.blocks, at.step);
  QL_CPU_NO_UNROLL for (int term = 0; term < stencil.term_count; ++term)
      site.with_term(term, [&](const auto& links) QL_LAMBDA {
        Colours<C> sum = zero_colours<C>();
        QL_CPU_NO_UNROLL for (std::ptrdiff_t direction = 0; direction < abi::directions; ++direction) {
          const std::ptrdiff_t neighbour = term * abi::directions + direction;
          if (!wanted(neighbour)) continue;
          fetch(neighbour);
          links.complete(direction);
          add_product<false>(sum, links[direction], neighbours.get(neighbour, at.block));
        }
        const C weight = scaled(links.scale(), C::splat(stencil.terms[term].weight));
        Colours<C>& kept = *opaque(&total);
        QL_UNROLL for (int c = 0; c < abi::colours; ++c) kept[c] = real_madd(weight, sum[c], kept[c]);
      });
}

/// Writes the hopping term + on_x x to one block.
template <class F, class C = typename F::C>
inline QL_INLINE void write_colours(const abi::StaggeredDslash& args, std::int64_t vector, int source,
                                    Colours<C> sum) {
  const abi::Output& output = args.output;
  const std::int64_t block = vector * args.stencil.blocks + source;
  if (output.x != nullptr) {
    const Colours<C> x = ColourVectors<F>::read(output.x, block);
    QL_UNROLL for (int c = 0; c < abi::colours; ++c) sum[c] = real_madd(C::splat(args.on_x), x[c], sum[c]);
  }
  ColourVectors<F>::write(output.out, block, sum);
}

/// Writes a block, and runs the fused BLAS on it.
template <class F, class C = typename F::C>
inline QL_INLINE void finish_colours(const abi::StaggeredDslash& args, std::int64_t vector, int source,
                                     const Colours<C>& sum) {
  write_colours<F>(args, vector, source, sum);
  if (args.output.then != nullptr)
    run_on_block<F, abi::colours>(*args.output.then, vector, source, vector * args.stencil.blocks + source);
}

/// Computes one block of the Dslash, and calls fetch(neighbour) before each neighbour.
template <class F, class Links, class Fetch>
inline QL_INLINE void staggered_block(const abi::StaggeredDslash& args, Position at, Links& links,
                                      const Fetch& fetch) {
  auto total = zero_colours<typename F::C>();
  add_staggered_hopping_term<F>(total, args.stencil, at, links, fetch);
  finish_colours<F>(args, at.vector(args.stencil), at.block, total);
}

template <class F, class Links>
void staggered_sweep(const abi::StaggeredDslash& args, abi::Range steps) {
  const abi::StaggeredStencil& stencil = args.stencil;
  const abi::CacheHints hints = stencil.hints;
  const Operands operands = operands_of(args);
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    if (hints.prefetch) prefetch_neighbour_table(stencil.table, step);
    Links links(stencil, stencil.table.vectors[step]);
    LinkPrefetcher<F> coming_links(stencil, step + 1);
    for (Position at = Position::first(stencil, step); at.step == step;) {
      const Position next = at.next(stencil);
      if (hints.prefetch) prefetch_operands<F>(operands, next.index(stencil));
      const NeighbourPrefetcher<F> coming(stencil, next);
      staggered_block<F>(args, at, links, [&](std::ptrdiff_t neighbour) QL_LAMBDA {
        if (!hints.prefetch) return;
        if (next.step != step) coming_links.fetch(hints);
        coming.fetch(neighbour);
      });
      at = next;
    }
  }
}

template <class F>
void staggered_dslash(const abi::StaggeredDslash& args, abi::Range steps) {
  (args.stencil.blocks == 1 ? staggered_sweep<F, StoredLinks<F>> : staggered_sweep<F, UnpackedLinks<F>>)(args,
                                                                                                         steps);
}

}  // namespace
}  // namespace ql::kernels
