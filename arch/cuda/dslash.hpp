// The legs of a hop, whose sum stays in a thread's registers until it is finished.
#pragma once

#include "arch/cuda/launch.hpp"
#include "kernels/wilson/dslash.hpp"

namespace ql::arch::cuda {
namespace {

template <class F, int rows, class Input, class C = typename F::C>
inline QL_INLINE Spinor<C> wilson_legs(const abi::WilsonDslash& hop, Position at, const Input& input) {
  const auto site = SiteLinks<F, rows>::view(hop.links, at.vector(hop));
  ComputedRows<C> unused;
  Spinor<C> sum = gather<F, rows>(hop, at, all_directions, site, unused, [](int, bool) QL_LAMBDA {}, input);
  QL_UNROLL for (C& component : sum.at) component = scaled(site.scale(), component);
  return sum;
}

/// As a function of the chirality.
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

template <class F, class Hop, class C>
inline QL_INLINE void finish_spinor(const Hop& hop, std::int64_t step, int block, const Spinor<C>& neighbours) {
  if (is_twisted(hop)) {
    finish_from<F, true>(hop, hop.table.vectors[step], block, Chiralities<C>{neighbours});
  } else {
    finish_from<F, false>(hop, hop.table.vectors[step], block, Chiralities<C>{neighbours});
  }
}

/// Of a hop whose blocks need nothing from one another.
template <auto work, class Hop>
void queue_hop(const Hop& hop, abi::Range steps) {
  Queue queue;
  Hop own = hop;
  own.then = queue.upload_then(hop.then);
  launch<work>(queue, own, grid_of(steps, hop.blocks, hop.then));
}

}  // namespace
}  // namespace ql::arch::cuda
