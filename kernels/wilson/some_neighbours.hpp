// The hopping term of a site from only some of its neighbours, which a step names at run time.
#pragma once

#include "kernels/wilson/hopping_term.hpp"
#include "kernels/wilson/prefetcher.hpp"

namespace ql::kernels {
namespace {

/// Tells the prefetcher what a step will read and write, and returns its list of spinors.
template <class F, int rows>
inline QL_INLINE ComingSpinors<F>& expect_dslash(Prefetcher<F, rows>& prefetcher, const abi::WilsonDslash& args,
                                                 Position at, const Operands& operands) {
  prefetcher.expect_site(args.stencil, at.step);
  prefetcher.expect_clover(args.terms, at.vector(args.stencil));
  ComingSpinors<F>& spinors = prefetcher.expect_spinors();
  spinors.add_neighbours(args.stencil, at);
  spinors.add(operands, at.index(args.stencil));
  return spinors;
}

/// Leaves in the accumulator the hopping term of the neighbours whose bits are set in `directions`. Meanwhile
/// it prefetches for the next step, whose neighbours are `coming`. Every target takes the directions one by one
/// here.
template <class F, int rows>
QL_CPU_NOINLINE void gather_some(void* accumulator, const abi::WilsonStencil& stencil, Position at,
                                 std::uint32_t directions, Prefetcher<F, rows>& prefetcher,
                                 std::uint32_t coming) {
  LinksInRegisters<F, rows> links;
  links.load(stencil, at.vector(stencil));
  const WilsonNeighbours<F, Lookup::each_time> neighbours(stencil, at.step);
  ByDirection<typename F::C> sum(accumulator);
  add_hopping_term(
      sum, links, neighbours, at.block,
      [&](int share) QL_LAMBDA { prefetcher.fetch_if((coming >> share & 1) != 0, share); }, AsStored{},
      [&](std::ptrdiff_t projector)
          QL_LAMBDA { return (directions >> (projector ^ flip_of(stencil)) & 1) != 0; });
  sum.store(links.scale());
}

}  // namespace
}  // namespace ql::kernels
