// Forward and backward substitution with a triangular part of the Wilson hopping term.
// lattice/geometry/ordered_table.hpp explains the order of the steps.
#pragma once

#include "kernels/blas/fused_blas.hpp"
#include "kernels/wilson/diagonal_term.hpp"
#include "kernels/wilson/some_neighbours.hpp"

namespace ql::kernels {
namespace {

/// Finishes a block whose hopping term is in an accumulator, and overwrites that.
template <class F>
QL_CPU_NOINLINE void finish_substitution(const abi::WilsonSubstitution& args, Position at, void* accumulator) {
  using Plain = Floating<typename F::C>;
  const abi::Output& output = args.dslash.output;
  const std::int64_t vector = at.vector(args.dslash.stencil);
  const std::int64_t index = at.index(args.dslash.stencil);
  write_by_chirality<Plain>(accumulator, 0, false, [&](int chirality) QL_LAMBDA {
    auto sum = apply_hermitian_term<F>(args.dslash.terms.on_dslash, vector, chirality,
                                       Chirality<Plain>(accumulator, 0, chirality));
    Chirality<F>(output.x, index, chirality).add_to(sum, 1);
    if (args.partner != nullptr) Chirality<F>(args.partner, index, chirality).add_to(sum, args.weight);
    return sum;
  });
  Spinors<F>::write(output.out, index, Accumulators<F>::read(accumulator, 0));
  if (args.partner != nullptr)
    write_by_chirality<F>(args.partner, index, false, [&](int chirality) QL_LAMBDA {
      auto sum = Blocks<Plain, abi::half_spinor_size>::read(accumulator, chirality);
      Chirality<F>(args.partner, index, chirality).add_to(sum, 1);
      return sum;
    });
  if (output.then != nullptr) run_on_block<F>(*output.then, vector, at.block, index);
}

template <class F, int rows>
void substitution_sweep(const abi::WilsonSubstitution& args, abi::Range steps) {
  const abi::WilsonStencil& stencil = args.dslash.stencil;
  Operands operands = operands_of(args.dslash);
  operands.add(args.partner);
  if (args.before != nullptr) operands.add(*args.before);
  Prefetcher<F, rows> prefetcher;
  for (Position at = Position::first(stencil, steps.begin); at.step < steps.end; at = at.next(stencil)) {
    const Position next = at.next(stencil);
    if (stencil.hints.prefetch) expect_dslash(prefetcher, args.dslash, next, operands);
    if (args.before != nullptr) run_on_block<F>(*args.before, at.vector(stencil), at.block, at.index(stencil));
    alignas(64) typename F::C::Real accumulator[Accumulators<F>::words];
    gather_some(accumulator, stencil, at, args.partials[at.step].remaining, prefetcher,
                args.partials[next.step].remaining);
    finish_substitution<F>(args, at, accumulator);
  }
}

template <class F>
void wilson_substitution(const abi::WilsonSubstitution& args, abi::Range steps) {
  if (args.dslash.stencil.link_rows == abi::colours) return substitution_sweep<F, abi::colours>(args, steps);
  substitution_sweep<F, abi::fewest_rows>(args, steps);
}

}  // namespace
}  // namespace ql::kernels
