// What follows a hopping term H in the same sweep: out = on_dslash H in + on_x x, and then the fused BLAS.
// These functions serve any Dslash whose arguments have DiagonalTerms.
#pragma once

#include "kernels/blas/fused_blas.hpp"
#include "kernels/simd/storage.hpp"
#include "kernels/wilson/diagonal_term.hpp"

namespace ql::kernels {
namespace {

inline QL_INLINE bool is_twisted(const abi::DiagonalTerms& terms) {
  return terms.on_dslash.twisted_mass != 0 || terms.on_x.twisted_mass != 0;
}

/// Writes one block of a vector, given its hopping term as a function of the chirality.
template <class F, bool twisted, class Dslash, class HoppingTerm>
inline QL_INLINE void write_block(const Dslash& args, std::int64_t vector, int block,
                                  const HoppingTerm& hopping_term) {
  const abi::DiagonalTerms& terms = args.terms;
  const abi::Output& output = args.output;
  const std::int64_t index = vector * args.stencil.blocks + block;
  write_by_chirality<F>(output.out, index, args.stencil.hints.stream_stores, [&](int chirality) QL_LAMBDA {
    const bool mixes_x = output.x != nullptr && (twisted || terms.on_x.clover != nullptr);
    HalfSpinor<typename F::C> local;
    if (mixes_x)
      local = apply_diagonal_term<F, twisted>(terms.on_x, vector, chirality,
                                              Chirality<F>(output.x, index, chirality));
    auto sum = apply_diagonal_term<F, twisted>(terms.on_dslash, vector, chirality, hopping_term(chirality));
    if (mixes_x) {
      QL_UNROLL for (int k = 0; k < abi::half_spinor_size; ++k) sum[k] = sum[k] + local[k];
    } else if (output.x != nullptr) {
      Chirality<F>(output.x, index, chirality).add_to(sum, terms.on_x.diagonal);
    }
    return sum;
  });
}

template <class F, bool twisted, class Dslash>
QL_CPU_NOINLINE void finish_block_as(const Dslash& args, std::int64_t vector, int block,
                                     const void* accumulator) {
  write_block<F, twisted>(args, vector, block, [&](int chirality) QL_LAMBDA {
    return Chirality<Floating<typename F::C>>(accumulator, 0, chirality);
  });
  if (const abi::FusedBlas* const then = args.output.then)
    run_on_block<F>(*then, vector, block / then->ls, vector * args.stencil.blocks + block);
}

/// Finishes one block whose hopping term is in an accumulator, which may be the block of `out` itself. All
/// sweeps share one copy of this code.
template <class F, class Dslash>
inline QL_INLINE void finish_block(const Dslash& args, std::int64_t vector, int block,
                                   const void* accumulator) {
  (is_twisted(args.terms) ? finish_block_as<F, true, Dslash>
                          : finish_block_as<F, false, Dslash>)(args, vector, block, accumulator);
}

}  // namespace
}  // namespace ql::kernels
