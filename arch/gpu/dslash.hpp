// What the Dslash kernels of a GPU share. A hopping term stays in a thread's registers until it is finished.
#pragma once

#include "arch/gpu/launch.hpp"
#include "kernels/wilson/finish.hpp"
#include "kernels/wilson/hopping_term.hpp"

namespace ql::arch::QL_TARGET {
namespace {

template <class F, int rows, class Input, class C = typename F::C>
inline QL_INLINE Spinor<C> wilson_hopping_term(const abi::WilsonStencil& stencil, Position at,
                                               const Input& input) {
  LinksInRegisters<F, rows> site_links;
  site_links.load(stencil, at.vector(stencil));
  ByDirection<C> sum(nullptr);
  const WilsonNeighbours<F, Lookup::each_time> neighbours(stencil, at.step);
  add_hopping_term(sum, site_links, neighbours, at.block, [](int /*share*/) QL_LAMBDA {}, input);
  return sum.total(site_links.scale());
}

/// A spinor as a function of the chirality.
template <class C>
struct Chiralities {
  QL_INLINE HalfSpinor<C> operator()(int chirality) const {
    HalfSpinor<C> half;
    QL_UNROLL for (int k = 0; k < abi::half_spinor_size; ++k) half[k] =
        whole[chirality * abi::half_spinor_size + k];
    return half;
  }

  const Spinor<C>& whole;
};

template <class F, class Dslash, class C>
inline QL_INLINE void finish_spinor(const Dslash& args, Position at, const Spinor<C>& hopping_term) {
  if (is_twisted(args.terms)) {
    finish_from<F, true>(args, at.vector(args.stencil), at.block, Chiralities<C>{hopping_term});
  } else {
    finish_from<F, false>(args, at.vector(args.stencil), at.block, Chiralities<C>{hopping_term});
  }
}

/// Queues a Dslash whose blocks can be computed independently of one another.
template <auto work, int least_blocks = 0, class Dslash>
void queue_dslash(const Dslash& args, abi::Range steps) {
  Queue queue;
  Dslash own = args;
  own.output.then = queue.upload_then(args.output.then);
  launch<work, least_blocks>(queue, own, grid_of(steps, args.stencil.blocks, args.output.then));
}

}  // namespace
}  // namespace ql::arch::QL_TARGET
