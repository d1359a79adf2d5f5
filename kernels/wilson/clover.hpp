// Building the packed clover term from its leaves, and inverting it.
#pragma once

#include "kernels/abi/clover.hpp"
#include "kernels/gauge/paths.hpp"
#include "kernels/simd/storage.hpp"
#include "kernels/wilson/diagonal_term.hpp"
#include "kernels/wilson/spin.hpp"

namespace ql::kernels {
namespace {

constexpr int block_rows = abi::half_spinor_size;
/// The first (0) or the second (1) axis of a plane.
constexpr int plane_axis(int plane, int which) {
  constexpr int axes[abi::planes][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};
  return axes[plane][which];
}

/// In 64 bits each chirality can be taken as a block of its own.
template <class C>
using CloverBlocks = Blocks<Floating<C>, abi::clover_block_size>;

template <class C>
struct DenseBlock {
  C at[block_rows][block_rows];
};

template <class C>
inline QL_INLINE DenseBlock<C> diagonal_block(C diagonal) {
  DenseBlock<C> block;
  QL_UNROLL for (int row = 0; row < block_rows; ++row)
      QL_UNROLL for (int column = 0; column < block_rows; ++column)
          block.at[row][column] = row == column ? diagonal : C::splat(0);
  return block;
}

/// Stores the upper triangle of a Hermitian block.
template <class C>
inline QL_INLINE void write_block(void* field, std::int64_t index, const DenseBlock<C>& block) {
  Values<C, abi::clover_block_size> packed;
  QL_UNROLL for (int row = 0; row < block_rows; ++row) {
    if (row % 2 == 0)
      packed[row / 2] = plus_i(real_part(block.at[row][row]), real_part(block.at[row + 1][row + 1]));
    QL_UNROLL for (int column = row + 1; column < block_rows; ++column) packed[packed_entry(row, column)] =
        block.at[row][column];
  }
  CloverBlocks<C>::write(field, index, packed);
}

template <class C>
QL_DEVICE void assemble_clover(const abi::PathSum& args, abi::Range steps) {
  constexpr int n = abi::colours;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    const std::int64_t vector = args.table.vectors[step];
    Matrix<C> leaves[abi::planes];
    sum_paths_at<C, Rounding::fastest>(args, step, [&](int plane, const Matrix<C>& sum) QL_LAMBDA {
      prefetch<Reuse::soon, Clovers<Floating<C>>::bytes, abi::planes>(
          CloverBlocks<C>::address(args.out, 2 * vector), plane);
      leaves[plane] = sum;
    });
    DenseBlock<C> blocks[2] = {diagonal_block(C::splat(0)), diagonal_block(C::splat(0))};
    QL_GPU_NO_UNROLL for (int a = 0; a < n; ++a) for_each<abi::planes>([&](auto plane) QL_LAMBDA {
      const Matrix<C>& q = leaves[plane];
      QL_UNROLL for (int b = 0; b < n; ++b) {
        const C strength = real_mul(C::splat(0.125), q[a * n + b] - conj(q[b * n + a]));
        for_each<abi::spins>([&](auto spin) QL_LAMBDA {
          constexpr SpinEntry entry = gamma_product(plane_axis(plane, 0), plane_axis(plane, 1), spin);
          C& sum = blocks[spin / 2].at[spin % 2 * n + a][entry.column % 2 * n + b];
          sum = add_rotated<entry.power>(sum, strength);
        });
      }
    });
    write_block(args.out, 2 * vector, blocks[0]);
    write_block(args.out, 2 * vector + 1, blocks[1]);
  }
}

/// This is added to each pivot, and is lost in rounding unless the pivot is zero. A zero pivot then gives a
/// harmless rotation, or at worst a huge inverse.
constexpr double tiny_pivot = 1e-140;

/// Applies to a and b the Givens rotations that make a upper triangular. They lose no accuracy on an indefinite
/// block, and need no pivoting, so all lanes do the same work.
template <class C>
inline QL_DEVICE void make_triangular(DenseBlock<C>& a, DenseBlock<C>& b) {
  for (int k = 0; k < block_rows; ++k)
    for (int row = k + 1; row < block_rows; ++row) {
      const C pivot = a.at[k][k] + C::splat(tiny_pivot);
      const C scale = inverse_sqrt(conj_madd(pivot, pivot, conj_mul(a.at[row][k], a.at[row][k])));
      const C cosine = real_mul(scale, pivot);
      const C sine = real_mul(scale, a.at[row][k]);
      const auto rotate = [&](C& upper, C& lower) QL_LAMBDA {
        const C top = conj_madd(cosine, upper, conj_mul(sine, lower));
        lower = nmadd(sine, upper, cosine * lower);
        upper = top;
      };
      for (int column = k; column < block_rows; ++column) rotate(a.at[k][column], a.at[row][column]);
      for (int column = 0; column < block_rows; ++column) rotate(b.at[k][column], b.at[row][column]);
    }
}

/// Solves a x = b in place of b.
template <class C>
inline QL_DEVICE void solve_block(DenseBlock<C>& a, DenseBlock<C>& b) {
  make_triangular(a, b);
  for (int row = block_rows - 1; row >= 0; --row) {
    const C pivot = a.at[row][row] + C::splat(tiny_pivot);
    const C scale = inverse_sqrt(conj_mul(pivot, pivot));
    const C inverse = real_mul(scale, real_mul(scale, conj(pivot)));
    for (int column = 0; column < block_rows; ++column) {
      C sum = b.at[row][column];
      for (int k = row + 1; k < block_rows; ++k) sum = nmadd(a.at[row][k], b.at[k][column], sum);
      b.at[row][column] = inverse * sum;
    }
  }
}

/// Replaces the upper triangle of a by the upper triangle of (a + a^dagger) / 2. The error in the computed
/// inverse of a nearly singular block lies along the eigenvector of the smallest eigenvalue, where it hardly
/// affects the residual. Averaging the two triangles keeps the error in that direction, whereas taking one
/// triangle alone would spread it over all directions.
template <class C>
inline QL_DEVICE void make_hermitian(DenseBlock<C>& a) {
  for (int row = 0; row < block_rows; ++row)
    for (int column = row + 1; column < block_rows; ++column)
      a.at[row][column] = real_mul(C::splat(0.5), a.at[row][column] + conj(a.at[column][row]));
}

/// Turns the upper triangle of a Hermitian block into that of minus its inverse, by elimination without
/// pivoting. Returns the lanes in which that was safe: those that are clearly positive definite.
template <class C>
inline QL_INLINE abi::LaneMask eliminate_block(DenseBlock<C>& a, double least_pivot) {
  abi::LaneMask safe = first_lanes(C::lanes);
  QL_UNROLL for (int k = 0; k < block_rows; ++k) {
    safe &= lanes_above(a.at[k][k], least_pivot);
    const C root = inverse_sqrt(select(safe, a.at[k][k], C::splat(1)));
    const C inverse = select(safe, real_mul(root, real_part(root)), C::splat(0));
    C line[block_rows];
    QL_UNROLL for (int j = 0; j < block_rows; ++j) line[j] = j < k ? conj(a.at[j][k]) : a.at[k][j];
    QL_UNROLL for (int i = 0; i < block_rows; ++i) {
      if (i == k) continue;
      const C multiple = real_mul(inverse, conj(line[i]));
      QL_UNROLL for (int j = i; j < block_rows; ++j) if (j != k) a.at[i][j] =
          nmadd(multiple, line[j], a.at[i][j]);
      (i < k ? a.at[i][k] : a.at[k][i]) = i < k ? multiple : conj(multiple);
    }
    a.at[k][k] = C::splat(0) - inverse;
  }
  return safe;
}

template <class C>
inline QL_INLINE DenseBlock<C> read_term(const abi::DiagonalTerm& term, std::int64_t index) {
  const auto packed = CloverBlocks<C>::view(term.clover, index);
  const C factor = C::splat(term.factor);
  DenseBlock<C> block;
  QL_UNROLL for (int row = 0; row < block_rows; ++row) {
    const C diagonal = row % 2 == 0 ? packed[row / 2] : swap_parts(packed[row / 2]);
    block.at[row][row] = real_madd(diagonal, factor, C::splat(term.diagonal));
    QL_UNROLL for (int column = row + 1; column < block_rows; ++column) {
      block.at[row][column] = real_mul(factor, packed[packed_entry(row, column)]);
      block.at[column][row] = conj(block.at[row][column]);
    }
  }
  return block;
}

template <class C>
inline QL_DEVICE DenseBlock<C> read_twisted_term(const abi::DiagonalTerm& term, std::int64_t index) {
  DenseBlock<C> block = read_term<C>(term, index);
  const C twisted_mass = C::splat(0, index % 2 == 0 ? term.twisted_mass : -term.twisted_mass);
  for (int k = 0; k < block_rows; ++k) block.at[k][k] = block.at[k][k] + twisted_mass;
  return block;
}

/// The product of two Hermitian blocks that commute.
template <class C>
inline QL_DEVICE DenseBlock<C> commuting_product(const DenseBlock<C>& a, const DenseBlock<C>& b) {
  DenseBlock<C> product;
  QL_GPU_NO_UNROLL for (int row = 0; row < block_rows; ++row) for (int column = row; column < block_rows;
                                                                   ++column) {
    C sum = a.at[row][0] * b.at[0][column];
    QL_UNROLL for (int k = 1; k < block_rows; ++k) sum = madd(a.at[row][k], b.at[k][column], sum);
    product.at[column][row] = conj(sum);
    product.at[row][column] = sum;
  }
  return product;
}

/// The determinant of a doublet's diagonal term in the space of flavours.
template <class C>
inline QL_DEVICE DenseBlock<C> read_doublet_determinant(const abi::DiagonalTerm& term, std::int64_t index) {
  const DenseBlock<C> hermitian = read_term<C>(term, index);
  DenseBlock<C> square = commuting_product(hermitian, hermitian);
  const C rest =
      C::splat((term.twisted_mass - term.flavour_mixing) * (term.twisted_mass + term.flavour_mixing));
  for (int k = 0; k < block_rows; ++k) square.at[k][k] = real_part(square.at[k][k]) + rest;
  return square;
}

template <class C>
QL_DEVICE void invert_doublet_clover(const abi::CloverInvert& args, abi::Range vectors) {
  const abi::LaneMask live = first_lanes(args.live_lanes);
  for (std::int64_t index = 2 * vectors.begin; index < 2 * vectors.end; ++index) {
    DenseBlock<C> determinant = read_doublet_determinant<C>(args.term, index);
    DenseBlock<C> inverse = diagonal_block(select(live, C::splat(1), C::splat(0)));
    solve_block(determinant, inverse);
    make_hermitian(inverse);
    write_block(args.twisted_out, index, inverse);
    write_block(args.out, index,
                commuting_product(read_term<C>(args.term, index),
                                  read_term<C>({args.twisted_out, 1, 0, 0, nullptr, 0}, index)));
  }
}

/// With a twisted mass the inverse is not Hermitian, and is stored as its Hermitian and anti-Hermitian parts.
template <class C>
QL_DEVICE void invert_twisted_clover(const abi::CloverInvert& args, abi::Range vectors) {
  const abi::LaneMask live = first_lanes(args.live_lanes);
  for (std::int64_t index = 2 * vectors.begin; index < 2 * vectors.end; ++index) {
    const double gamma5 = index % 2 == 0 ? 1 : -1;
    DenseBlock<C> term = read_twisted_term<C>(args.term, index);
    DenseBlock<C> inverse = diagonal_block(select(live, C::splat(1), C::splat(0)));
    solve_block(term, inverse);
    DenseBlock<C> twisted;
    for (int row = 0; row < block_rows; ++row)
      for (int column = 0; column < block_rows; ++column)
        twisted.at[row][column] = C::splat(0, -gamma5) * inverse.at[row][column];
    make_hermitian(inverse);
    make_hermitian(twisted);
    write_block(args.out, index, inverse);
    write_block(args.twisted_out, index, twisted);
  }
}

/// The choice of method is made lane by lane, so that a site's result does not depend on the other sites in its
/// vector.
template <class C>
QL_DEVICE void invert_hermitian_clover(const abi::CloverInvert& args, abi::Range vectors) {
  const abi::LaneMask live = first_lanes(args.live_lanes);
  const double least_pivot = 1e-3 * (__builtin_fabs(args.term.diagonal) + __builtin_fabs(args.term.factor));
  for (std::int64_t index = 2 * vectors.begin; index < 2 * vectors.end; ++index) {
    prefetch<Reuse::soon, CloverBlocks<C>::bytes>(CloverBlocks<C>::address(args.term.clover, index + 1));
    DenseBlock<C> quick = read_term<C>(args.term, index);
    const abi::LaneMask done = eliminate_block(quick, least_pivot) & live;
    DenseBlock<C> inverse = diagonal_block(select(live & ~done, C::splat(1), C::splat(0)));
    if (done != live) {
      DenseBlock<C> term = read_term<C>(args.term, index);
      solve_block(term, inverse);
      make_hermitian(inverse);
    }
    QL_UNROLL for (int row = 0; row < block_rows; ++row)
        QL_UNROLL for (int column = row; column < block_rows; ++column) inverse.at[row][column] =
        select(done, C::splat(0) - quick.at[row][column], inverse.at[row][column]);
    write_block(args.out, index, inverse);
  }
}

template <class C>
void invert_clover(const abi::CloverInvert& args, abi::Range vectors) {
  if (args.doublet) return invert_doublet_clover<C>(args, vectors);
  (args.twisted_out != nullptr ? invert_twisted_clover<C> : invert_hermitian_clover<C>)(args, vectors);
}

}  // namespace
}  // namespace ql::kernels
