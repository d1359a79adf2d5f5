// The domain-wall hop, with the terms in s on both sides of it and the linear algebra in the same sweep.
//
// A term that joins the slices needs all of a site's sums. They wait in the scratch slots, and are written out
// one by one as the next site's take their places, so that the stores are spread among the arithmetic. A row is
// all slices of one source at one step, and its position is that of the first.
#pragma once

#include "kernels/mobius/fifth_dimension.hpp"
#include "kernels/simd/outbox.hpp"
#include "kernels/wilson/block_gather.hpp"

namespace ql::kernels {
namespace {

/// Prefetches a whole row ahead, each slice during the same slice of this one. It does nothing until it is
/// started.
template <class F>
class RowLookahead {
 public:
  QL_INLINE void start(const abi::MobiusDslash& args, Position gathered, Position finished,
                       const Operands& operands) {
    const abi::WilsonDslash& hop = args.wilson;
    prefetch_legs(hop, gathered.step);
    const StoredLinks<F> links(hop, gathered.vector(hop));
    links_ = Trickle(links.view.data, links.bytes(), args.terms.s.depth);
    spinors_.clear();
    spinors_.add_neighbours(hop, gathered);
    spinors_.add(operands, finished.index(hop));
  }

  QL_INLINE void start_slice(int s) {
    first_share_ = s * abi::directions;
    links_.take_turn();
  }
  QL_INLINE void prefetch_share(int share) const { spinors_.prefetch_share(first_share_ + share); }

 private:
  Trickle links_;
  int first_share_ = 0;
  WantedSpinors<F> spinors_;
};

/// Writes factor legs(chirality) + on_x x at one slice, and then runs the algebra. If on_x has an inverse, the
/// first slice applies it to all of x, in `x_slots`.
template <class F, class Legs>
inline QL_INLINE void write_slice(const abi::MobiusDslash& args, Position row, int s, double factor,
                                  const Legs& neighbours, void* to, void* x_slots) {
  using C = typename F::C;
  constexpr int n = abi::half_spinor_size;
  const abi::WilsonDslash& hop = args.wilson;
  const std::int64_t block = row.index(hop) + s;
  const abi::FifthTerm& on_x = args.terms.on_x;
  if (on_x.ratio != 0 && s == 0)
    apply_fifth_term<F>(x_slots, Spinors<F>::address(hop.x, block), args.terms.s, on_x);
  write_by_chirality<F>(to, 0, false, [&](int chirality) QL_LAMBDA {
    const auto hopped = neighbours(chirality);
    HalfSpinor<C> sum;
    QL_UNROLL for (int k = 0; k < n; ++k) sum[k] = real_mul(C::splat(factor), hopped[k]);
    const auto add = [&](double weight, std::int64_t from) QL_LAMBDA {
      if (weight != 0) Chirality<F>(hop.x, from, chirality).add_to(sum, weight);
    };
    if (on_x.ratio != 0) {
      const Chirality<Floating<C>> x(x_slots, s, chirality);
      QL_UNROLL for (int k = 0; k < n; ++k) sum[k] = sum[k] + x[k];
    } else if (hop.x != nullptr) {
      const Behind behind(args.terms.s, s, chirality);
      add(on_x.factor.diagonal, block);
      add(on_x.factor.hop * behind.factor, block + behind.step);
    }
    return sum;
  });
  if (hop.then != nullptr) run_on_block<F>(*hop.then, row.vector(hop), row.block / args.terms.s.depth, block);
}

template <class F>
QL_NOINLINE void finish_slice(const abi::MobiusDslash& args, Position row, int s, double factor,
                              const void* slot, Outbox<typename F::C>& outbox) {
  using C = typename F::C;
  auto* to = Spinors<F>::address(args.wilson.out, row.index(args.wilson) + s);
  if constexpr (F::is_floating)
    if (args.wilson.hints.stream_stores) to = outbox.take(to);
  auto* const x_slots = Slots<F>::address(args.scratch.slots, args.terms.s.depth);
  write_slice<F>(
      args, row, s, factor, [&](int chirality) QL_LAMBDA { return Chirality<Floating<C>>(slot, 0, chirality); },
      to, x_slots);
}

template <class F, bool mixed>
void mobius_sweep(const abi::MobiusDslash& args, abi::Range steps) {
  using C = typename F::C;
  const abi::WilsonDslash& hop = args.wilson;
  const abi::FifthTerms& terms = args.terms;
  const int depth = terms.s.depth;
  const bool waits = joins_slices(terms.on_dslash);
  const Operands operands = operands_of(hop);
  const auto slot = [&](int s) QL_LAMBDA { return Slots<F>::address(args.scratch.slots, s); };
  RowLookahead<F> ahead;
  SiteLegs<F> neighbours;
  Outbox<C> outbox;
  const auto between = [&](int share) QL_LAMBDA {
    ahead.prefetch_share(share);
    if constexpr (F::is_floating) outbox.send_share(share);
  };
  Position last{-1, 0};
  for (Position row = Position::first(hop, steps.begin, depth); row.step < steps.end;) {
    const Position next = row.next(hop, depth);
    if (row.step != last.step) neighbours.start_seldom(hop, row.step);
    if (hop.hints.prefetch) ahead.start(args, next, waits ? row : next, operands);
    for (int s = 0; s < depth; ++s) {
      ahead.start_slice(s);
      if (waits && last.step >= 0) finish_slice<F>(args, last, s, 1, slot(s), outbox);
      gather_block(slot(waits ? s : 0), neighbours, hop, row.block + s, input_of<F, mixed>(terms, s), between);
      if (!waits) finish_slice<F>(args, row, s, terms.on_dslash.factor.diagonal, slot(0), outbox);
    }
    if (waits) apply_fifth_term<Floating<C>>(slot(0), slot(0), terms.s, terms.on_dslash);
    last = row;
    row = next;
  }
  for (int s = 0; s < depth && waits && last.step >= 0; ++s) finish_slice<F>(args, last, s, 1, slot(s), outbox);
  outbox.flush();
  if (hop.hints.stream_stores) C::end_streaming();
}

template <class F>
void mobius_hop(const abi::MobiusDslash& args, abi::Range steps) {
  (args.terms.on_in != 0 ? mobius_sweep<F, true> : mobius_sweep<F, false>)(args, steps);
}

template <class F>
void mobius_pack(const abi::MobiusPack& args, abi::Range records) {
  const abi::Pack& face = args.face;
  pack_face<F, abi::half_spinor_size>(face, records, [&](std::int64_t block) QL_LAMBDA {
    if (args.on_in == 0) return project_input<F>(face.field, block, face.projector, AsStored{});
    return project_input<F>(face.field, block, face.projector,
                            MixedInput<F>(args.s, args.on_in, static_cast<int>(block % args.s.depth)));
  });
}

}  // namespace
}  // namespace ql::kernels
