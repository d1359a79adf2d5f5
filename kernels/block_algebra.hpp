// Linear algebra that mixes the sources of a field: small matrices from the right, and Gram matrices.
#pragma once

#include "kernels/abi.hpp"
#include "kernels/algebra.hpp"
#include "kernels/prefetch.hpp"
#include "kernels/storage.hpp"

namespace ql::kernels {
namespace {

/// The blocks of all sources at one vector and one s.
struct Sources {
  std::int64_t first;
  int count, stride;

  QL_INLINE std::int64_t operator[](int source) const { return first + std::int64_t{source} * stride; }
};

/// One chirality at a time fits in the registers. Results wait on the stack, because `out` may be `in`.
template <class C>
inline QL_INLINE void mix_chirality(const abi::Mix& mix, Sources blocks, int chirality) {
  using Halves = Blocks<Floating<C>, abi::half_spinor_size>;
  const auto half_of = [&](int source) QL_INLINE { return 2 * blocks[source] + chirality; };
  const std::int64_t ahead = std::int64_t{2} * blocks.count * blocks.stride;
  const auto* entry = static_cast<const typename C::Real*>(mix.matrix);
  alignas(64) typename C::Real results[abi::max_mixed * Halves::words];
  for (int j = 0; j < blocks.count; ++j) {
    prefetch<Reuse::soon, Halves::bytes>(Halves::address(mix.in, half_of(j) + ahead));
    HalfSpinor<C> sum;
    QL_UNROLL for (C& component : sum.at) component = C::splat(0);
    if (mix.base != nullptr) {
      prefetch<Reuse::soon, Halves::bytes>(Halves::address(mix.base, half_of(j) + ahead));
      sum = Halves::read(mix.base, half_of(j));
    }
    QL_NO_UNROLL for (int i = 0; i < blocks.count; ++i, entry += 2) {
      const C factor = C::splat(entry[0], entry[1]);
      const auto x = Halves::view(mix.in, half_of(i));
      QL_UNROLL for (int k = 0; k < abi::half_spinor_size; ++k) sum[k] = madd(factor, held(x[k]), sum[k]);
    }
    Halves::write(results, j, sum);
  }
  for (int j = 0; j < blocks.count; ++j) Halves::write(mix.out, half_of(j), Halves::read(results, j));
}

template <class C>
inline QL_INLINE void add_to_gram(const abi::BlockAlgebra& algebra, std::int64_t vector, Sources blocks) {
  using F = Floating<C>;
  const std::int64_t ahead = std::int64_t{blocks.count} * blocks.stride;
  const bool hermitian = algebra.gram.left == algebra.gram.right;
  for (int j = 0; j < blocks.count; ++j) {
    const auto* const right = Spinors<F>::address(algebra.gram.right, blocks[j]);
    prefetch<Reuse::soon, Spinors<F>::bytes>(right + ahead * Spinors<F>::words);
    const int rows = hermitian ? j + 1 : blocks.count;
    QL_NO_UNROLL for (int i = 0; i < rows; ++i) {
      const C product = block_product<F>({Spinors<F>::address(algebra.gram.left, blocks[i]), right}, 0);
      add_to_sum(algebra.sums, vector, j * blocks.count + i, product);
    }
  }
}

template <class C>
void run_block_algebra(const abi::BlockAlgebra& algebra, abi::Range vectors) {
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
    for (int s = 0; s < algebra.depth; ++s) {
      const Sources blocks{vector * algebra.sources * algebra.depth + s, algebra.sources, algebra.depth};
      for (int i = 0; i < algebra.mix_count; ++i)
        for (int chirality = 0; chirality < 2; ++chirality)
          mix_chirality<C>(algebra.mixes[i], blocks, chirality);
      if (algebra.gram.left != nullptr) add_to_gram<C>(algebra, vector, blocks);
    }
}

}  // namespace
}  // namespace ql::kernels
