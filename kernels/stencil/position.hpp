// How a sweep moves through its steps and through the blocks of each.
#pragma once

#include "kernels/abi/stencil.hpp"
#include "kernels/blas/fused_blas.hpp"

namespace ql::kernels {
namespace {

/// A place in a sweep. It moves on by sources, each of which has `ls` blocks, and skips the converged ones.
struct Position {
  std::int64_t step;
  int block;

  static QL_INLINE Position first(const abi::Stencil& stencil, std::int64_t step, int ls = 1) {
    return {step, __builtin_ctzll(~stencil.converged) * ls};
  }

  QL_INLINE Position next(const abi::Stencil& stencil, int ls = 1) const {
    for (int later = block + ls; later < stencil.blocks; later += ls)
      if (!has_converged(stencil.converged, later / ls)) return {step, later};
    return first(stencil, step + 1, ls);
  }

  QL_INLINE Position of_flavour(int flavour) const { return {step, block + flavour}; }

  QL_INLINE std::int64_t vector(const abi::Stencil& stencil) const { return stencil.table.vectors[step]; }
  /// The index of this block of the output vector, counted through the whole field.
  QL_INLINE std::int64_t index(const abi::Stencil& stencil) const {
    return vector(stencil) * stencil.blocks + block;
  }
};

/// The fields that a Dslash reads or writes at its output vector, which are worth prefetching.
template <class Dslash>
Operands operands_of(const Dslash& args) {
  Operands operands;
  operands.add(args.output.x);
  if (!args.stencil.hints.stream_stores) operands.add(args.output.out);
  if (args.output.then != nullptr) operands.add(*args.output.then);
  return operands;
}

}  // namespace
}  // namespace ql::kernels
