// Linear algebra that mixes the sources of a field: small matrices from the right, and Gram matrices.
#pragma once

#include "kernels/abi/backend.hpp"
#include "kernels/blas/fused_blas.hpp"
#include "kernels/simd/prefetch.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// The blocks of all sources at one vector and one s.
struct Sources {
  std::int64_t first;
  int count, stride;

  QL_INLINE std::int64_t operator[](int source) const { return first + std::int64_t{source} * stride; }
};

/// Mixes one piece of each source's block. A block is cut into pieces of n numbers so that a piece fits in the
/// registers. The results are kept on the stack until all are known, because `out` may be `in`.
template <class C, int n, int pieces>
inline QL_INLINE void mix_piece(const abi::Mix& mix, Sources blocks, int piece) {
  using Pieces = Blocks<Floating<C>, n, Blocks<Floating<C>, n * pieces>::width>;
  const auto piece_of = [&](int source) QL_LAMBDA { return pieces * blocks[source] + piece; };
  const std::int64_t ahead = std::int64_t{pieces} * blocks.count * blocks.stride;
  const auto* entry = static_cast<const typename C::Real*>(mix.matrix);
  Values<C, n> results[abi::max_mixed];
  for (int j = 0; j < blocks.count; ++j) {
    prefetch<Reuse::soon, Pieces::bytes>(Pieces::address(mix.in, piece_of(j) + ahead));
    Values<C, n> sum;
    QL_UNROLL for (C& component : sum.at) component = C::splat(0);
    if (mix.base != nullptr) {
      prefetch<Reuse::soon, Pieces::bytes>(Pieces::address(mix.base, piece_of(j) + ahead));
      sum = Pieces::read(mix.base, piece_of(j));
    }
    QL_CPU_NO_UNROLL for (int i = 0; i < blocks.count; ++i, entry += 2) {
      const C factor = C::splat(entry[0], entry[1]);
      const auto x = Pieces::view(mix.in, piece_of(i));
      QL_UNROLL for (int k = 0; k < n; ++k) sum[k] = madd(factor, held(x[k]), sum[k]);
    }
    QL_UNROLL for (int k = 0; k < n; ++k) results[j][k] = sum[k];
  }
  for (int j = 0; j < blocks.count; ++j) Pieces::write(mix.out, piece_of(j), results[j]);
}

/// The Gram matrix is computed in tiles of 2 x 2, so that each number that is loaded serves two products. A
/// last source without a partner stands in for it.
template <class C, int n>
inline QL_INLINE void add_to_gram(const abi::BlockBlas& blas, std::int64_t vector, int s, Sources blocks) {
  using Quarks = Blocks<Floating<C>, n>;
  constexpr int tile = 2;
  const std::int64_t ahead = std::int64_t{blocks.count} * blocks.stride;
  const bool hermitian = blas.gram.left == blas.gram.right;
  const auto block_of = [&](const void* field, int source) QL_LAMBDA {
    return Quarks::view(field, blocks[source < blocks.count ? source : source - 1]);
  };
  for (int j = 0; j < blocks.count; j += tile) {
    const typename Floating<C>::View right[] = {block_of(blas.gram.right, j), block_of(blas.gram.right, j + 1)};
    QL_UNROLL for (const auto& own : right)
        prefetch<Reuse::soon, Quarks::bytes>(own.data + ahead * Quarks::words);
    const int rows = hermitian ? j + 1 : blocks.count;
    QL_CPU_NO_UNROLL for (int i = 0; i < rows; i += tile) {
      const typename Floating<C>::View left[] = {block_of(blas.gram.left, i), block_of(blas.gram.left, i + 1)};
      if (j == 0 && !hermitian) {
        QL_UNROLL for (const auto& own : left)
            prefetch<Reuse::soon, Quarks::bytes>(own.data + ahead * Quarks::words);
      }
      C sums[tile][tile];
      QL_UNROLL for (int k = 0; k < n; ++k) {
        const C a[] = {held(left[0][k]), held(left[1][k])};
        QL_UNROLL for (int column = 0; column < tile; ++column) {
          const C b = held(right[column][k]);
          QL_UNROLL for (int row = 0; row < tile; ++row) sums[column][row] =
              k == 0 ? conj_mul(a[row], b) : conj_madd(a[row], b, sums[column][row]);
        }
      }
      QL_UNROLL for (int column = 0; column < tile; ++column)
          QL_UNROLL for (int row = 0; row < tile;
                         ++row) if (j + column < blocks.count &&
                                    i + row < (hermitian ? j + column + 1 : blocks.count))
              add_to_sum(blas.sums, vector, (j + column) * blocks.count + i + row, sums[column][row], s);
    }
  }
}

/// Runs the mixes and adds to the Gram matrix at one vector and one s. A block has n numbers.
template <class C, int n>
QL_CPU_NOINLINE void block_blas_at(const abi::BlockBlas& blas, std::int64_t vector, int s) {
  constexpr int pieces = n == abi::spinor_size ? 2 : 1;
  const Sources blocks{vector * blas.sources * blas.ls + s, blas.sources, blas.ls};
  for (int i = 0; i < blas.mix_count; ++i)
    for (int piece = 0; piece < pieces; ++piece) mix_piece<C, n / pieces, pieces>(blas.mixes[i], blocks, piece);
  if (blas.gram.left != nullptr) add_to_gram<C, n>(blas, vector, s, blocks);
}

template <class C>
void run_block_blas(const abi::BlockBlas& blas, abi::Range vectors) {
  const auto run =
      blas.components == abi::colours ? block_blas_at<C, abi::colours> : block_blas_at<C, abi::spinor_size>;
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
    for (int s = 0; s < blas.ls; ++s) run(blas, vector, s);
}

}  // namespace
}  // namespace ql::kernels
