// The sweeps of the Wilson Dslash on a CPU, with the diagonal terms and the BLAS that follow it fused in.
#pragma once

#include "kernels/wilson/doublet_term.hpp"
#include "kernels/wilson/hopping_term.hpp"
#include "kernels/wilson/prefetcher.hpp"

namespace ql::kernels {
namespace {

/// The sweep for a field with one block at each site.
template <class F, int rows>
void one_block_sweep(const abi::WilsonDslash& args, abi::Range steps) {
  using C = typename F::C;
  using Schedule = typename Schedules<C>::OneBlock;
  const abi::WilsonStencil& stencil = args.stencil;
  const Operands operands = operands_of(args);
  // With nothing to add, the sum goes straight to its field.
  const bool bare = is_one(args.terms.on_dslash) && args.output.x == nullptr && args.output.then == nullptr;
  Prefetcher<F, rows> prefetcher;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    if (stencil.hints.prefetch) {
      const std::int64_t next = stencil.table.vectors[step + 1];
      prefetcher.expect_site(stencil, step + 1);
      prefetcher.expect_clover(args.terms, next);
      ComingSpinors<F>& spinors = prefetcher.expect_spinors();
      spinors.add_neighbours(stencil, {step + 1, 0});
      spinors.add(operands, next);
    }
    const std::int64_t vector = stencil.table.vectors[step];
    typename Schedule::template Links<F, rows> links;
    links.load(stencil, vector);
    const WilsonNeighbours<F, Schedule::lookup> neighbours(stencil, step);
    alignas(64) typename C::Real accumulator[Accumulators<F>::words];
    Schedule sum(accumulator);
    add_hopping_term(sum, links, neighbours, 0, [&](int share) QL_LAMBDA { prefetcher.fetch(share); });
    if constexpr (F::is_floating) {
      if (bare) {
        F::write(Spinors<F>::address(args.output.out, vector), sum.total(Unit{}), stencil.hints.stream_stores);
        continue;
      }
    }
    sum.store(links.scale());
    finish_block<F>(args, vector, 0, accumulator);
  }
  if (stencil.hints.stream_stores) C::end_streaming();
}

/// The sweep for several sources or flavours, which share each site's unpacked links.
template <class F, int flavours = 1>
void many_blocks_sweep(const abi::WilsonDslash& args, abi::Range steps) {
  using C = typename F::C;
  using Schedule = typename Schedules<C>::ManyBlocks;
  const abi::WilsonStencil& stencil = args.stencil;
  Operands operands = operands_of(args);
  // If x is the input, as in the full operator, a neighbouring step has just read it.
  operands.remove(stencil.in);
  Prefetcher<F, any_rows> prefetcher;
  typename Schedule::template Links<F, any_rows> links;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    const std::int64_t vector = stencil.table.vectors[step];
    links.load_out_of_line(stencil, vector);
    const WilsonNeighbours<F, Schedule::lookup> neighbours(stencil, step);
    if (stencil.hints.prefetch) {
      prefetcher.expect_site(stencil, step + 1, flavours);
      prefetcher.expect_clover(args.terms, stencil.table.vectors[step + 1]);
    }
    for (Position at = Position::first(stencil, step, flavours); at.step == step;) {
      const Position next = at.next(stencil, flavours);
      alignas(64) typename C::Real accumulators[flavours][Accumulators<F>::words];
      QL_CPU_NO_UNROLL for (int flavour = 0; flavour < flavours; ++flavour) {
        if (stencil.hints.prefetch) {
          ComingSpinors<F>& spinors = prefetcher.expect_spinors();
          spinors.add_neighbours(stencil, next.of_flavour(flavour));
          spinors.add(operands, next.index(stencil) + flavour);
        }
        Schedule sum(accumulators[flavour]);
        add_hopping_term(sum, links, neighbours, at.block + flavour,
                         [&](int share) QL_LAMBDA { prefetcher.fetch(share); });
        sum.store(links.scale());
      }
      finish_flavours<F, flavours>(args, vector, at.block, accumulators);
      at = next;
    }
  }
  if (stencil.hints.stream_stores) C::end_streaming();
}

template <class F>
void wilson_dslash(const abi::WilsonDslash& args, abi::Range steps) {
  if (args.stencil.blocks > 1) return many_blocks_sweep<F>(args, steps);
  if (args.stencil.link_rows == abi::colours) return one_block_sweep<F, abi::colours>(args, steps);
  one_block_sweep<F, abi::fewest_rows>(args, steps);
}

}  // namespace
}  // namespace ql::kernels
