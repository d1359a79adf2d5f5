// The Wilson hop on several blocks at a site.
#pragma once

#include "kernels/site_links.hpp"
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
    const auto site_of = [&](const void* field) QL_INLINE {
      return Trickle(field != nullptr ? Clovers<F>::address(field, vector) : nullptr, Clovers<F>::bytes, turns);
    };
    coefficients_[0] = Trickle(links.view.data, links.bytes(), turns);
    coefficients_[1] = site_of(term.clover);
    coefficients_[2] = site_of(term.twisted_clover);
  }

  QL_INLINE void start_block(const abi::WilsonHop& hop, Position at, const Operands& operands) {
    // With this many blocks, only the neighbours in x are sure to be still cached.
    const bool crowded = hop.blocks >= 8;
    const abi::Leg* const legs = hop.plan.legs + at.step * abi::directions;
    const Column<Spinors<F>> in(hop.in, at.block, hop.blocks);
    spinors_.clear();
    QL_UNROLL for (int d = 0; d < abi::directions; ++d)
        spinors_.add_if(legs[d].cold || (crowded && d >= 2), in[legs[d].vector]);
    const std::int64_t block = std::int64_t{hop.plan.vectors[at.step]} * hop.blocks + at.block;
    for (const void* field : operands) spinors_.add_if(true, Spinors<F>::address(field, block));
  }

  QL_INLINE void prefetch_share(int share, bool /*with_links*/) {
    QL_UNROLL for (Trickle& trickle : coefficients_) trickle.take_turn();
    spinors_.template prefetch_share<Reuse::soon, abi::directions>(share);
  }

 private:
  Trickle coefficients_[3];
  Wanted<Spinors<F>::bytes, abi::directions + Operands::capacity> spinors_;
};

/// Finishes a block in the registers, for site terms that are multiples of one.
template <class C>
inline QL_INLINE void finish_plainly(const abi::WilsonHop& hop, std::int64_t block, Spinor<C> sum) {
  using F = Floating<C>;
  QL_UNROLL for (C& component : sum.at) component = real_mul(C::splat(hop.on_hop.diagonal), component);
  if (hop.x != nullptr) {
    const auto x = Spinors<F>::view(hop.x, block);
    QL_UNROLL for (int k = 0; k < abi::spinor_size; ++k) sum[k] =
        sum[k] + real_mul(C::splat(hop.on_x.diagonal), x[k]);
  }
  F::write(Spinors<F>::address(hop.out, block), sum, hop.hints.stream_stores);
}

template <class F>
void block_sweep(const abi::WilsonHop& hop, abi::Range steps) {
  using C = typename F::C;
  Operands operands = operands_of(hop);
  // On all sites, a neighbouring step has just read it.
  operands.remove(hop.in);
  const bool plain = term_with_clover(hop).clover == nullptr && hop.on_hop.twist == 0 && hop.on_x.twist == 0 &&
                     hop.then == nullptr;
  BlockLookahead<F> ahead;
  ExpandedLinks<F> links;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    const std::int64_t vector = hop.plan.vectors[step];
    links.load(hop, vector);
    if (hop.hints.prefetch) ahead.start_step(hop, step + 1);
    for (Position at = Position::first(hop, step); at.step == step; at = at.next(hop)) {
      if (hop.hints.prefetch) ahead.start_block(hop, at.next(hop), operands);
      ComputedRows<C> unused;
      const Spinor<C> legs =
          gather<F, abi::colours, Floating<C>>(hop, at, all_directions, links.view(), unused, ahead);
      if (F::is_floating && plain) {
        finish_plainly(hop, vector * hop.blocks + at.block, legs);
        continue;
      }
      alignas(64) typename C::Real sum[Slots<F>::words];
      put_scaled<F>(sum, legs, StoredLinks<F>(hop, vector).view.scale());
      finish_block<F>(hop, vector, at.block, sum);
    }
  }
  if (hop.hints.stream_stores) C::end_streaming();
}

template <class F>
void wilson_hop(const abi::WilsonHop& args, abi::Range steps) {
  if (args.blocks > 1 && args.partials == nullptr) return block_sweep<F>(args, steps);
  (args.link_rows == abi::colours ? hop_sweep<F, abi::colours> : hop_sweep<F, abi::fewest_rows>)(args, steps);
}

}  // namespace
}  // namespace ql::kernels
