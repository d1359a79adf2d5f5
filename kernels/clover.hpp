// Building the packed clover term from its leaves, and inverting it.
#pragma once

#include "kernels/abi.hpp"
#include "kernels/site_term.hpp"
#include "kernels/spin.hpp"
#include "kernels/storage.hpp"

namespace ql::kernels {
namespace {

constexpr int block_rows = abi::half_spinor_size;

/// In 64 bits each chirality can be taken as a block of its own.
template <class C>
using CloverBlocks = Blocks<Floating<C>, abi::clover_block_size>;

template <class C>
struct DenseBlock {
  C at[block_rows][block_rows];
};

template <class C>
inline DenseBlock<C> diagonal_block(C diagonal) {
  DenseBlock<C> block;
  for (int row = 0; row < block_rows; ++row)
    for (int column = 0; column < block_rows; ++column)
      block.at[row][column] = row == column ? diagonal : C::splat(0);
  return block;
}

template <class C>
inline QL_INLINE C real_part(C a) {
  return real_mul(a, C::splat(1));
}

/// Stores the upper triangle of a Hermitian block.
template <class C>
inline void write_block(void* field, std::int64_t index, const DenseBlock<C>& block) {
  Values<C, abi::clover_block_size> packed;
  for (int row = 0; row < block_rows; ++row) {
    if (row % 2 == 0)
      packed[row / 2] = plus_i(real_part(block.at[row][row]), real_part(block.at[row + 1][row + 1]));
    for (int column = row + 1; column < block_rows; ++column)
      packed[packed_entry(row, column)] = block.at[row][column];
  }
  CloverBlocks<C>::write(field, index, packed);
}

template <class C>
void assemble_clover(const abi::CloverAssemble& args, abi::Range vectors) {
  constexpr int n = abi::colours;
  constexpr int plane_axes[abi::planes][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector) {
    DenseBlock<C> blocks[2] = {diagonal_block(C::splat(0)), diagonal_block(C::splat(0))};
    for_each<abi::planes>([&](auto plane) {
      const auto q = Matrices<C>::view(args.leaves, vector * abi::planes + plane);
      for (int a = 0; a < n; ++a)
        for (int b = 0; b < n; ++b) {
          const C strength = real_mul(C::splat(0.125), q[a * n + b] - conj(q[b * n + a]));
          for_each<abi::spins>([&](auto spin) QL_INLINE {
            constexpr SpinEntry entry = gamma_product(plane_axes[plane][0], plane_axes[plane][1], spin);
            C& sum = blocks[spin / 2].at[spin % 2 * n + a][entry.column % 2 * n + b];
            sum = add_rotated<entry.power>(sum, strength);
          });
        }
    });
    write_block(args.out, 2 * vector, blocks[0]);
    write_block(args.out, 2 * vector + 1, blocks[1]);
  }
}

/// Solves a x = b in place of b, by Givens rotations and back substitution. Unlike elimination this needs no
/// pivoting, so all lanes do the same work and an indefinite block loses no accuracy.
template <class C>
inline void solve_block(DenseBlock<C>& a, DenseBlock<C>& b) {
  // Lost in any pivot that is not zero. A zero one gets a harmless rotation, or at worst a huge inverse.
  const C tiny = C::splat(1e-140);
  for (int k = 0; k < block_rows; ++k)
    for (int row = k + 1; row < block_rows; ++row) {
      const C pivot = a.at[k][k] + tiny;
      const C scale = inverse_sqrt(conj_madd(pivot, pivot, conj_mul(a.at[row][k], a.at[row][k])));
      const C cosine = real_mul(scale, pivot);
      const C sine = real_mul(scale, a.at[row][k]);
      const auto rotate = [&](C& upper, C& lower) QL_INLINE {
        const C top = conj_madd(cosine, upper, conj_mul(sine, lower));
        lower = nmadd(sine, upper, cosine * lower);
        upper = top;
      };
      for (int column = k; column < block_rows; ++column) rotate(a.at[k][column], a.at[row][column]);
      for (int column = 0; column < block_rows; ++column) rotate(b.at[k][column], b.at[row][column]);
    }
  for (int row = block_rows - 1; row >= 0; --row) {
    const C pivot = a.at[row][row] + tiny;
    const C scale = inverse_sqrt(conj_mul(pivot, pivot));
    const C inverse = real_mul(scale, real_mul(scale, conj(pivot)));
    for (int column = 0; column < block_rows; ++column) {
      C sum = b.at[row][column];
      for (int k = row + 1; k < block_rows; ++k) sum = nmadd(a.at[row][k], b.at[k][column], sum);
      b.at[row][column] = inverse * sum;
    }
  }
}

template <class C>
void invert_clover(const abi::CloverInvert& args, abi::Range vectors) {
  const C one_where_live = select((1U << args.live_lanes) - 1, C::splat(1), C::splat(0));
  const C factor = C::splat(args.term.factor);
  for (std::int64_t index = 2 * vectors.begin; index < 2 * vectors.end; ++index) {
    const auto packed = CloverBlocks<C>::view(args.term.clover, index);
    DenseBlock<C> term;
    for (int row = 0; row < block_rows; ++row) {
      const C diagonal = row % 2 == 0 ? packed[row / 2] : swap_parts(packed[row / 2]);
      term.at[row][row] = real_madd(diagonal, factor, C::splat(args.term.diagonal));
      for (int column = row + 1; column < block_rows; ++column) {
        term.at[row][column] = real_mul(factor, packed[packed_entry(row, column)]);
        term.at[column][row] = conj(term.at[row][column]);
      }
    }
    DenseBlock<C> inverse = diagonal_block(one_where_live);
    solve_block(term, inverse);
    write_block(args.out, index, inverse);
  }
}

}  // namespace
}  // namespace ql::kernels
