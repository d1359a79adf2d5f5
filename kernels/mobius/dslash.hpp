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

/// Sets Ls spinors, in the precision of the arithmetic, to a term times Ls slices. The two may be the same.
template <class F>
QL_CPU_NOINLINE void apply_fifth_term(void* spinors, const void* slices, const abi::FifthHop& hop,
                                      const abi::FifthTerm& term) {
  QL_CPU_NO_UNROLL for (int chirality = 0; chirality < 2; ++chirality)
      apply_fifth_term_to_piece<typename F::C, abi::half_spinor_size>(
          spinors, chirality, [&](int s) QL_LAMBDA { return Chirality<F>(slices, s, chirality); }, hop, term);
}

/// Writes one slice, and runs the BLAS on it. If on_x holds an inverse, the first slice applies it to the whole
/// row of x, and leaves the result in the second half of the scratch memory for the others.
template <class F>
QL_CPU_NOINLINE void finish_slice(const abi::MobiusDslash& args, Position row, int s, double factor,
                                  const void* accumulator, Outbox<typename F::C>& outbox) {
  using C = typename F::C;
  const abi::FifthTerms& terms = args.terms;
  const std::int64_t block = row.index(args.stencil) + s;
  auto* to = Spinors<F>::address(args.output.out, block);
  if constexpr (F::is_floating)
    if (args.stencil.hints.stream_stores) to = outbox.take(to);
  void* const row_of_x = Accumulators<F>::address(args.scratch, terms.s.ls);
  if (terms.on_x.ratio != 0 && s == 0)
    apply_fifth_term<F>(row_of_x, Spinors<F>::address(args.output.x, block), terms.s, terms.on_x);
  write_slice<F>(
      args, block, s, factor,
      [&](int chirality) QL_LAMBDA { return Chirality<Floating<C>>(accumulator, 0, chirality); }, to, row_of_x);
  if (args.output.then != nullptr)
    run_on_block<F>(*args.output.then, row.vector(args.stencil), row.block / terms.s.ls, block);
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
  const auto accumulator = [&](int s) QL_LAMBDA { return Accumulators<F>::address(args.scratch, s); };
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

/// One row for the hopping terms, and one for x.
template <class Complex64, class Complex32>
std::size_t mobius_scratch_bytes(const abi::FifthTerms& terms, abi::Precision precision) {
  return 2 * terms.s.ls *
         (precision == abi::Precision::f64 ? Spinors<Floating<Complex64>>::bytes
                                           : Spinors<Floating<Complex32>>::bytes);
}

template <class F>
void mobius_diagonal(const abi::MobiusDiagonal& args, abi::Range vectors) {
  const int ls = args.s.ls;
  for (std::int64_t row = vectors.begin * args.sources; row < vectors.end * args.sources; ++row) {
    apply_fifth_term<F>(args.scratch, Spinors<F>::address(args.in, row * ls), args.s, args.term);
    for (int s = 0; s < ls; ++s)
      Spinors<F>::write(args.out, row * ls + s, Accumulators<F>::read(args.scratch, s));
  }
}

}  // namespace
}  // namespace ql::kernels
