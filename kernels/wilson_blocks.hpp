// The Wilson hop on several blocks at a site.
#pragma once

#include "kernels/block_gather.hpp"
#include "kernels/wilson_hop.hpp"

namespace ql::kernels {
namespace {

/// Prefetches the next block's spinors, and spreads the next step's links and clover term over all blocks. It
/// does nothing until it is started.
template <class F>
class BlockLookahead {
 public:
  QL_INLINE void start_step(const abi::WilsonHop& hop, std::int64_t step) {
    prefetch_table<abi::directions>(hop.plan.legs + step * abi::directions);
    const std::int64_t vector = hop.plan.vectors[step];
    const int turns = (hop.blocks - __builtin_popcountll(hop.idle)) * abi::directions;
    const StoredLinks<F> links(hop, vector);
    const abi::SiteTerm& term = term_with_clover(hop);
    const auto site_of = [&](const void* field) QL_LAMBDA {
      return Trickle(field != nullptr ? Clovers<F>::address(field, vector) : nullptr, Clovers<F>::bytes, turns);
    };
    coefficients_[0] = Trickle(links.view.data, links.bytes(), turns);
    coefficients_[1] = site_of(term.clover);
    coefficients_[2] = site_of(term.twisted_clover);
  }

  QL_INLINE void start_block(const abi::WilsonHop& hop, Position at, const Operands& operands) {
    const abi::Leg* const legs = hop.plan.legs + at.step * abi::directions;
    const Column<Spinors<F>> in(hop.in, at.block, hop.blocks);
    spinors_.clear();
    QL_UNROLL for (int d = 0; d < abi::directions; ++d) spinors_.add_if(legs[d].cold, in[legs[d].vector]);
    const std::int64_t block = std::int64_t{hop.plan.vectors[at.step]} * hop.blocks + at.block;
    for (const void* field : operands) spinors_.add_if(true, Spinors<F>::address(field, block));
  }

  QL_INLINE void prefetch_share(int share) {
    QL_UNROLL for (Trickle& trickle : coefficients_) trickle.take_turn();
    spinors_.template prefetch_share<Reuse::soon, abi::directions>(share);
  }

 private:
  Trickle coefficients_[3];
  Wanted<Spinors<F>::bytes, abi::directions + Operands::capacity> spinors_;
};

template <class F>
void block_sweep(const abi::WilsonHop& hop, abi::Range steps) {
  Operands operands = operands_of(hop);
  // On all sites, a neighbouring step has just read it.
  operands.remove(hop.in);
  BlockLookahead<F> ahead;
  SiteLegs<F> legs;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    legs.start_seldom(hop, step);
    if (hop.hints.prefetch) ahead.start_step(hop, step + 1);
    for (Position at = Position::first(hop, step); at.step == step; at = at.next(hop)) {
      if (hop.hints.prefetch) ahead.start_block(hop, at.next(hop), operands);
      alignas(64) typename F::C::Real sum[Slots<F>::words];
      gather_block(sum, legs, hop, at.block, AsStored{},
                   [&](int share) QL_LAMBDA { ahead.prefetch_share(share); });
      finish_block<F>(hop, hop.plan.vectors[step], at.block, sum);
    }
  }
  if (hop.hints.stream_stores) F::C::end_streaming();
}

template <class F>
void wilson_hop(const abi::WilsonHop& args, abi::Range steps) {
  if (args.blocks > 1 && args.partials == nullptr) return block_sweep<F>(args, steps);
  (args.link_rows == abi::colours ? hop_sweep<F, abi::colours> : hop_sweep<F, abi::fewest_rows>)(args, steps);
}

}  // namespace
}  // namespace ql::kernels
