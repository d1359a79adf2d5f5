// What follows the legs of a hop, in the same sweep: out = on_dslash (their sum) + on_x x, and then the
// algebra.
#pragma once

#include "kernels/abi/backend.hpp"
#include "kernels/blas/fused_blas.hpp"
#include "kernels/simd/storage.hpp"
#include "kernels/wilson/diagonal_term.hpp"

namespace ql::kernels {
namespace {

template <class Hop>
inline QL_INLINE bool is_twisted(const Hop& hop) {
  return hop.on_dslash.twisted_mass != 0 || hop.on_x.twisted_mass != 0;
}

/// legs(chirality) gives their sum.
template <class F, bool twisted, class Hop, class Legs>
inline QL_INLINE void finish_from(const Hop& hop, std::int64_t vector, int which, const Legs& neighbours) {
  const std::int64_t block = vector * hop.blocks + which;
  write_by_chirality<F>(hop.out, block, hop.hints.stream_stores, [&](int chirality) QL_LAMBDA {
    const bool mixes_x = hop.x != nullptr && (twisted || hop.on_x.clover != nullptr);
    HalfSpinor<typename F::C> local;
    if (mixes_x)
      local =
          apply_diagonal_term<F, twisted>(hop.on_x, vector, chirality, Chirality<F>(hop.x, block, chirality));
    auto sum = apply_diagonal_term<F, twisted>(hop.on_dslash, vector, chirality, neighbours(chirality));
    if (mixes_x) {
      QL_UNROLL for (int k = 0; k < abi::half_spinor_size; ++k) sum[k] = sum[k] + local[k];
    } else if (hop.x != nullptr) {
      Chirality<F>(hop.x, block, chirality).add_to(sum, hop.on_x.diagonal);
    }
    return sum;
  });
  if (hop.then != nullptr) run_on_block<F>(*hop.then, vector, which / hop.then->depth, block);
}

template <class F, bool twisted, class Hop>
QL_NOINLINE void finish_block_as(const Hop& hop, std::int64_t vector, int which, const void* slot) {
  finish_from<F, twisted>(hop, vector, which, [&](int chirality) QL_LAMBDA {
    return Chirality<Floating<typename F::C>>(slot, 0, chirality);
  });
}

/// The sum of the legs is in `slot`, which may be the block of `out`. One copy serves every sweep.
template <class F, class Hop>
inline QL_INLINE void finish_block(const Hop& hop, std::int64_t vector, int which, const void* slot) {
  (is_twisted(hop) ? finish_block_as<F, true, Hop> : finish_block_as<F, false, Hop>)(hop, vector, which, slot);
}

}  // namespace
}  // namespace ql::kernels
