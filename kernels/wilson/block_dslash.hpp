// The Wilson hop on several blocks at a site.
#pragma once

#include "kernels/wilson/block_gather.hpp"
#include "kernels/wilson/dslash.hpp"

namespace ql::kernels {
namespace {

/// Prefetches the next block's spinors, and spreads the next step's links and clover term over all blocks. It
/// does nothing until it is started.
template <class F>
class BlockLookahead {
 public:
  QL_INLINE void start_step(const abi::WilsonDslash& hop, std::int64_t step) {
    prefetch_legs(hop, step);
    const std::int64_t vector = hop.table.vectors[step];
    const int turns = (hop.blocks - __builtin_popcountll(hop.converged)) * abi::directions;
    const StoredLinks<F> links(hop, vector);
    const abi::DiagonalTerm& term = term_with_clover(hop);
    const auto site_of = [&](const void* field) QL_LAMBDA {
      return Trickle(field != nullptr ? Clovers<F>::address(field, vector) : nullptr, Clovers<F>::bytes, turns);
    };
    coefficients_[0] = Trickle(links.view.data, links.bytes(), turns);
    coefficients_[1] = site_of(term.clover);
    coefficients_[2] = site_of(term.twisted_clover);
  }

  QL_INLINE void start_block(const abi::WilsonDslash& hop, Position at, const Operands& operands) {
    spinors_.clear();
    spinors_.add_neighbours(hop, at);
    spinors_.add(operands, at.index(hop));
  }

  QL_INLINE void prefetch_share(int share) {
    QL_UNROLL for (Trickle& trickle : coefficients_) trickle.take_turn();
    spinors_.prefetch_share(share);
  }

 private:
  Trickle coefficients_[3];
  WantedSpinors<F> spinors_;
};

template <class F>
void block_sweep(const abi::WilsonDslash& hop, abi::Range steps) {
  Operands operands = operands_of(hop);
  // On all sites, a neighbouring step has just read it.
  operands.remove(hop.in);
  BlockLookahead<F> ahead;
  SiteLegs<F> neighbours;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    neighbours.start_seldom(hop, step);
    if (hop.hints.prefetch) ahead.start_step(hop, step + 1);
    for (Position at = Position::first(hop, step); at.step == step; at = at.next(hop)) {
      if (hop.hints.prefetch) ahead.start_block(hop, at.next(hop), operands);
      alignas(64) typename F::C::Real sum[Slots<F>::words];
      gather_block(sum, neighbours, hop, at.block, AsStored{},
                   [&](int share) QL_LAMBDA { ahead.prefetch_share(share); });
      finish_block<F>(hop, at.vector(hop), at.block, sum);
    }
  }
  if (hop.hints.stream_stores) F::C::end_streaming();
}

template <class F>
void wilson_hop(const abi::WilsonDslash& args, abi::Range steps) {
  if (args.blocks > 1 && args.partials == nullptr) return block_sweep<F>(args, steps);
  (args.link_rows == abi::colours ? hop_sweep<F, abi::colours> : hop_sweep<F, abi::fewest_rows>)(args, steps);
}

}  // namespace
}  // namespace ql::kernels
