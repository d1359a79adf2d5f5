// The change of a Wilson operator's links and clover terms, and of its spinors, to temporal gauge. Links and
// clover terms are rotated on their way from 64 bits to fewer, so that they are rounded only once.
#pragma once

#include "kernels/abi/temporal_gauge.hpp"
#include "kernels/blas/convert.hpp"
#include "kernels/gauge/group.hpp"
#include "kernels/stencil/neighbours.hpp"
#include "kernels/wilson/diagonal_term.hpp"
#include "kernels/wilson/links.hpp"

namespace ql::kernels {
namespace {

/// Room on the stack for n complex vectors, as they are stored.
template <class C, int n>
struct StackBlock {
  QL_INLINE auto view() const { return Vectors<C>::view(words, 0); }

  /// Copies `count` numbers, from number `first` on, of a 64-bit vector that has `numbers` of them.
  template <class Wide>
  QL_INLINE void read(const abi::WideField& field, std::int64_t vector, int numbers, int first, int count) {
    const void* const from = Blocks<Wide, 1>::address(field.data, vector * field.split * numbers + first);
    convert<Floating<C>, Wide>({words, from, 1, 1, count, numbers, 1, 1, field.split, 1, 1}, {0, 1});
  }

  /// One of several links that are stored with this many rows each.
  QL_INLINE Matrix<C> link(int rows, int which) const {
    return rows == abi::colours ? Link<Floating<C>, abi::colours>(view(), which).whole()
                                : Link<Floating<C>, abi::fewest_rows>(view(), which).whole();
  }

  alignas(64) typename C::Real words[n * Vectors<C>::words];
};

/// The first rows of a b, where b is taken in its form.
template <Form form, class C>
QL_CPU_NOINLINE void multiply_rows(Matrix<C>& out, int rows, const Matrix<C>& a, const Matrix<C>& b) {
  QL_CPU_NO_UNROLL for (int row = 0; row < rows; ++row) {
    const Colours<C> sum = row_of_product<Rounding::fastest, Form::plain, form>(a, *opaque(&b), row);
    QL_UNROLL for (int column = 0; column < abi::colours; ++column) out[row * abi::colours + column] =
        sum[column];
  }
}

/// Sets `out` to the first rows of left a right^dagger.
template <class C>
inline QL_INLINE void rotate_matrix(Matrix<C>& out, int rows, const Matrix<C>& left, const Matrix<C>& a,
                                    const Matrix<C>& right) {
  Matrix<C> half_way;
  multiply_rows<Form::plain>(half_way, rows, left, a);
  multiply_rows<Form::adjoint>(out, rows, half_way, right);
}

/// The lanes in which the first rows of a differ from those of the unit matrix by more than this norm, or are
/// not finite.
template <class C>
inline QL_INLINE abi::LaneMask lanes_unlike_one(const Matrix<C>& a, int rows, double norm) {
  C square = C::splat(0);
  for (int k = 0; k < rows * abi::colours; ++k) {
    const C difference = a[k] - C::splat(k % (abi::colours + 1) == 0 ? 1 : 0);
    square = conj_madd(difference, difference, square);
  }
  return ~lanes_above(C::splat(norm * norm) - square, 0) & first_lanes(C::lanes);
}

template <class C>
inline QL_INLINE Matrix<C> unit_matrix() {
  Matrix<C> one;
  QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) one[k] = C::splat(k % (abi::colours + 1) == 0 ? 1 : 0);
  return one;
}

template <class C, class Wide>
void find_rotations(const abi::FindRotations& args, abi::Range lines) {
  constexpr int n = abi::colours;
  const int size = args.links.rows * n;
  for (std::int64_t line = lines.begin; line < lines.end; ++line) {
    Matrix<C> g = unit_matrix<C>();
    for (std::int64_t vector = args.starts[line]; vector >= 0; vector = args.later[vector]) {
      Matrices<C>::write(args.rotations, vector, g);
      StackBlock<C, abi::matrix_size> stored;
      Matrix<C> next, square, corrected;
      stored.template read<Wide>(args.links, vector, abi::directions * size, first_in_time * size, size);
      multiply_rows<Form::plain>(next, n, g, stored.link(args.links.rows, 0));
      // One step of Newton's iteration for the polar decomposition keeps rounding errors from adding up along
      // the line.
      multiply_rows<Form::adjoint>(square, n, next, next);
      multiply_rows<Form::plain>(corrected, n, affine(C::splat(1.5), C::splat(-0.5), square), next);
      Matrices<C>::write(stored.words, 0, corrected);
      replace_lanes(g, ~lanes_unlike_one(square, n, 1e-4), stored.link(abi::fewest_rows, 0));
    }
  }
}

template <class F, class Wide>
void rotate_links(const abi::RotateLinks& args, abi::Range steps) {
  using C = typename F::C;
  const int in_numbers = abi::directions * args.links.rows * abi::colours;
  const int size = args.out_rows * abi::colours;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    const std::int64_t vector = args.table.vectors[step];
    StackBlock<C, abi::directions * abi::matrix_size> given;
    C rotated[abi::directions * abi::matrix_size];
    given.template read<Wide>(args.links, vector, in_numbers, 0, in_numbers);
    const Neighbours<Floating<C>, abi::matrix_size> neighbours(args.table, args.rotations, 1, step);
    const Matrix<C> own = Matrices<C>::read(args.rotations, vector);
    args.unit_links[vector] = 0;
    QL_CPU_NO_UNROLL for (int direction = 0; direction < abi::directions; ++direction) {
      Matrix<C> link;
      rotate_matrix(link, args.out_rows, own, given.link(args.links.rows, direction),
                    neighbours.get(direction, 0));
      if (direction >= first_in_time &&
          (lanes_unlike_one(link, args.out_rows, 1e-5) & first_lanes(args.live_lanes)) == 0) {
        args.unit_links[vector] |= 1U << direction;
        link = unit_matrix<C>();
      }
      for (int k = 0; k < size; ++k) rotated[direction * size + k] = link[k];
    }
    const int numbers = abi::directions * size;
    F::write(static_cast<typename F::Word*>(args.out) + vector * F::words(numbers) * C::lanes, numbers,
             [&](int k) QL_LAMBDA { return rotated[k]; });
  }
}

/// Rotates the colour matrix of a packed block that joins two spins, with spin_row <= spin_column.
template <class C>
inline QL_INLINE void rotate_clover_matrix(C* block, int spin_row, int spin_column, const Matrix<C>& g) {
  constexpr int n = abi::colours;
  Matrix<C> given, rotated;
  QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) {
    const int row = spin_row * n + k / n;
    const int column = spin_column * n + k % n;
    if (row < column) given[k] = block[packed_entry(row, column)];
    if (row > column) given[k] = conj(block[packed_entry(column, row)]);
    if (row == column) given[k] = real_part(row % 2 == 0 ? block[row / 2] : swap_parts(block[row / 2]));
  }
  rotate_matrix(rotated, n, g, given, g);
  QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) {
    const int row = spin_row * n + k / n;
    const int column = spin_column * n + k % n;
    if (row < column) block[packed_entry(row, column)] = rotated[k];
    if (row != column) continue;
    C& pair = block[row / 2];
    pair = row % 2 == 0 ? C::from_parts(real_parts(rotated[k]), imaginary_parts(pair))
                        : C::from_parts(real_parts(pair), real_parts(rotated[k]));
  }
}

template <class F, class Wide>
void rotate_clover(const abi::RotateClover& args, abi::Range vectors) {
  using C = typename F::C;
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector) {
    StackBlock<C, abi::clover_size> given;
    given.template read<Wide>(args.clover, vector, abi::clover_size, 0, abi::clover_size);
    auto clover = Clovers<Floating<C>>::read(given.words, 0);
    const Matrix<C> g = Matrices<C>::read(args.rotations, vector);
    QL_CPU_NO_UNROLL for (int chirality = 0; chirality < 2; ++chirality) {
      C* const block = clover.at + chirality * abi::clover_block_size;
      rotate_clover_matrix(block, 0, 0, g);
      rotate_clover_matrix(block, 0, 1, g);
      rotate_clover_matrix(block, 1, 1, g);
    }
    F::write(Clovers<F>::address(args.out, vector), abi::clover_size,
             [&](int k) QL_LAMBDA { return clover[k]; });
  }
}

template <class F>
void rotate_spinors(const abi::RotateSpinors& args, abi::Range vectors) {
  using C = typename F::C;
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector) {
    Matrix<C> g = Matrices<C>::read(args.rotations, vector);
    if (args.adjoint) g = adjoint(g);
    for (std::int64_t block = vector * args.blocks; block < (vector + 1) * args.blocks; ++block) {
      Spinor<C> psi = Spinors<F>::read(args.field, block);
      QL_CPU_NO_UNROLL for (int spin = 0; spin < abi::spins; ++spin) {
        Colours<C> v, product;
        QL_UNROLL for (int c = 0; c < abi::colours; ++c) v[c] = psi[spin * abi::colours + c];
        add_product<false, true>(product, [&](int k) QL_LAMBDA { return (*opaque(&g))[k]; }, v);
        QL_UNROLL for (int c = 0; c < abi::colours; ++c) psi[spin * abi::colours + c] = product[c];
      }
      Spinors<F>::write(args.field, block, psi);
    }
  }
}

}  // namespace
}  // namespace ql::kernels
