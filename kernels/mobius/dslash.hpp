// The domain-wall Dslash, with the terms in s on both sides of it and the fused BLAS in the same sweep.
//
// A row is all the slices of one source at one step, and its Position is that of its first slice. A term that
// joins the slices needs the hopping terms of a whole row. These wait in the scratch memory, and are written
// out one by one as those of the next row take their places, so that the stores are spread among the
// arithmetic.
#pragma once

#include "kernels/mobius/fifth_dimension.hpp"
#include "kernels/simd/outbox.hpp"
#include "kernels/wilson/prefetcher.hpp"

namespace ql::kernels {
namespace {

/// Writes factor hopping_term(chirality) + on_x x at one slice, and then runs the BLAS. If on_x holds an
/// inverse, the first slice applies it to the whole row of x, and leaves the result in `row_of_x` for the
/// others.
template <class F, class HoppingTerm>
inline QL_INLINE void write_slice(const abi::MobiusDslash& args, Position row, int s, double factor,
                                  const HoppingTerm& hopping_term, void* to, void* row_of_x) {
  using C = typename F::C;
  constexpr int n = abi::half_spinor_size;
  const abi::Output& output = args.output;
  const std::int64_t block = row.index(args.stencil) + s;
  const abi::FifthTerm& on_x = args.terms.on_x;
  if (on_x.ratio != 0 && s == 0)
    apply_fifth_term<F>(row_of_x, Spinors<F>::address(output.x, block), args.terms.s, on_x);
  write_by_chirality<F>(to, 0, false, [&](int chirality) QL_LAMBDA {
    const auto hopped = hopping_term(chirality);
    HalfSpinor<C> sum;
    QL_UNROLL for (int k = 0; k < n; ++k) sum[k] = real_mul(C::splat(factor), hopped[k]);
    const auto add = [&](double weight, std::int64_t from) QL_LAMBDA {
      if (weight != 0) Chirality<F>(output.x, from, chirality).add_to(sum, weight);
    };
    if (on_x.ratio != 0) {
      const Chirality<Floating<C>> x(row_of_x, s, chirality);
      QL_UNROLL for (int k = 0; k < n; ++k) sum[k] = sum[k] + x[k];
    } else if (output.x != nullptr) {
      const ShiftInS shift(args.terms.s, s, chirality);
      add(on_x.factor.diagonal, block);
      add(on_x.factor.hop * shift.factor, block + shift.step);
    }
    return sum;
  });
  if (output.then != nullptr)
    run_on_block<F>(*output.then, row.vector(args.stencil), row.block / args.terms.s.ls, block);
}

template <class F>
QL_CPU_NOINLINE void finish_slice(const abi::MobiusDslash& args, Position row, int s, double factor,
                                  const void* accumulator, Outbox<typename F::C>& outbox) {
  using C = typename F::C;
  auto* to = Spinors<F>::address(args.output.out, row.index(args.stencil) + s);
  if constexpr (F::is_floating)
    if (args.stencil.hints.stream_stores) to = outbox.take(to);
  write_slice<F>(
      args, row, s, factor,
      [&](int chirality) QL_LAMBDA { return Chirality<Floating<C>>(accumulator, 0, chirality); }, to,
      Accumulators<F>::address(args.scratch.spinors, args.terms.s.ls));
}

template <class F, bool mixed>
void mobius_sweep(const abi::MobiusDslash& args, abi::Range steps) {
  using C = typename F::C;
  using Schedule = typename Schedules<C>::ManyBlocks;
  const abi::WilsonStencil& stencil = args.stencil;
  const abi::FifthTerms& terms = args.terms;
  const int ls = terms.s.ls;
  const bool waits = joins_slices(terms.on_dslash);
  const Operands operands = operands_of(args);
  const auto accumulator = [&](int s) QL_LAMBDA { return Accumulators<F>::address(args.scratch.spinors, s); };
  Prefetcher<F, any_rows> prefetcher;
  typename Schedule::template Links<F, any_rows> links;
  Outbox<C> outbox;
  Position last{-1, 0};
  for (Position row = Position::first(stencil, steps.begin, ls); row.step < steps.end;) {
    const Position next = row.next(stencil, ls);
    if (row.step != last.step) links.load_out_of_line(stencil, row.vector(stencil));
    const WilsonNeighbours<F, Schedule::lookup> neighbours(stencil, row.step);
    if (stencil.hints.prefetch) {
      if (row.step != last.step) prefetcher.expect_site(stencil, row.step + 1, ls);
      ComingSpinors<F>& spinors = prefetcher.expect_spinors();
      spinors.add_neighbours(stencil, next);
      spinors.add(operands, (waits ? row : next).index(stencil));
    }
    for (int s = 0; s < ls; ++s) {
      if (waits && last.step >= 0) finish_slice<F>(args, last, s, 1, accumulator(s), outbox);
      const auto move_data = [&](int share) QL_LAMBDA {
        prefetcher.fetch(s * abi::directions + share);
        if constexpr (F::is_floating) outbox.send_share(share);
      };
      Schedule sum(accumulator(waits ? s : 0));
      add_hopping_term(sum, links, neighbours, row.block + s, move_data, input_of<F, mixed>(terms, s));
      sum.store(links.scale());
      if (!waits) finish_slice<F>(args, row, s, terms.on_dslash.factor.diagonal, accumulator(0), outbox);
    }
    if (waits) apply_fifth_term<Floating<C>>(accumulator(0), accumulator(0), terms.s, terms.on_dslash);
    last = row;
    row = next;
  }
  for (int s = 0; s < ls && waits && last.step >= 0; ++s)
    finish_slice<F>(args, last, s, 1, accumulator(s), outbox);
  outbox.flush();
  if (stencil.hints.stream_stores) C::end_streaming();
}

template <class F>
void mobius_dslash(const abi::MobiusDslash& args, abi::Range steps) {
  (args.terms.on_in != 0 ? mobius_sweep<F, true> : mobius_sweep<F, false>)(args, steps);
}

}  // namespace
}  // namespace ql::kernels
