// Linear maps of the algebra su(N), as real matrices.
#pragma once

#include "kernels/gauge/lie_algebra.hpp"

namespace ql::kernels {
namespace {

constexpr int generators = abi::matrix_size - 1;

/// The coefficients of an element in the basis T^a = i lambda^a / 2, where lambda^a are Gell-Mann's matrices.
/// They are held in the real parts, whatever the imaginary ones hold, and are indexed like the entries of a
/// colour matrix: an index off the diagonal belongs to an off-diagonal generator, and an index on it to a
/// diagonal generator.
template <class C>
using Coefficients = Values<C, generators>;

inline QL_INLINE double diagonal_norm(int k) { return __builtin_sqrt(2.0 / ((k + 1) * (k + 2))); }

/// Returns the coefficients of TA(x), the traceless anti-Hermitian part of x.
template <class C>
inline QL_INLINE Coefficients<C> coefficients_of(const Matrix<C>& x) {
  constexpr int n = abi::colours;
  Coefficients<C> result;
  C before = C::splat(0);
  QL_UNROLL for (int i = 0; i < n - 1; ++i) {
    before = before + x[i * n + i];
    const C traceless = real_madd(C::splat(-(i + 1)), x[(i + 1) * (n + 1)], before);
    result[i * n + i] = real_mul(C::splat(diagonal_norm(i)), swap_parts(traceless));
    QL_UNROLL for (int j = i + 1; j < n; ++j) {
      const C entry = x[i * n + j] - conj(x[j * n + i]);
      result[i * n + j] = entry;
      result[j * n + i] = swap_parts(entry);
    }
  }
  return result;
}

template <class C>
inline QL_INLINE Matrix<C> element_of(const Coefficients<C>& coefficients) {
  constexpr int n = abi::colours;
  Matrix<C> x = zero_matrix<C>();
  QL_UNROLL for (int i = 0; i < n - 1; ++i) {
    const C diagonal = real_mul(coefficients[i * n + i], C::splat(0, diagonal_norm(i) / 2));
    QL_UNROLL for (int j = 0; j <= i; ++j) x[j * n + j] = x[j * n + j] + diagonal;
    x[(i + 1) * (n + 1)] = real_mul(C::splat(-(i + 1)), diagonal);
    QL_UNROLL for (int j = i + 1; j < n; ++j) {
      x[i * n + j] = real_madd(coefficients[i * n + j], C::splat(0.5),
                               real_mul(coefficients[j * n + i], C::splat(0, 0.5)));
      x[j * n + i] = C::splat(0) - conj(x[i * n + j]);
    }
  }
  return x;
}

/// Adds T^b x to the sum. A generator has at most one entry in each row.
template <class C>
inline QL_INLINE void add_generator_times(Matrix<C>& sum, int b, const Matrix<C>& x) {
  constexpr int n = abi::colours;
  const int i = b / n;
  const int j = b % n;
  const auto add_row = [&](int to, double factor, int from) QL_LAMBDA {
    QL_UNROLL for (int c = 0; c < n; ++c) {
      const C& entry = x[from * n + c];
      sum[to * n + c] = real_madd(C::splat(factor), i < j ? entry : swap_parts(conj(entry)), sum[to * n + c]);
    }
  };
  if (i != j) {
    add_row(i, 0.5, j);
    add_row(j, i < j ? -0.5 : 0.5, i);
    return;
  }
  QL_UNROLL for (int row = 0; row <= i + 1; ++row)
      add_row(row, (row <= i ? 1 : -row) * diagonal_norm(i) / 2, row);
}

/// A real matrix with a row and a column for each generator. Each complex vector holds two neighbouring entries
/// of a row, so that no arithmetic is wasted. The rows and columns that round its size up are zero.
template <class C>
struct AlgebraMap {
  static constexpr int rows = (generators + 3) / 4 * 4, pairs = rows / 2;

  static QL_INLINE AlgebraMap diagonal(C entry) {
    AlgebraMap map;
    for (auto& row : map.of) QL_UNROLL for (C& pair : row) pair = C::splat(0);
    map.add_to_diagonal(entry);
    return map;
  }

  /// The entry is the real part of the result.
  QL_INLINE C at(int row, int column) const {
    return column % 2 == 0 ? of[row][column / 2] : swap_parts(of[row][column / 2]);
  }
  QL_INLINE void set(int row, int column, C entry) {
    C& pair = of[row][column / 2];
    pair = column % 2 == 0 ? C::from_parts(real_parts(entry), imaginary_parts(pair))
                           : C::from_parts(real_parts(pair), real_parts(entry));
  }
  QL_INLINE void add_to_diagonal(C entry) {
    QL_UNROLL for (int a = 0; a < generators; ++a) set(a, a, at(a, a) + entry);
  }
  QL_INLINE Matrix<C> element_of_row(int row) const {
    Coefficients<C> coefficients;
    QL_UNROLL for (int b = 0; b < generators; ++b) coefficients[b] = at(row, b);
    return element_of(coefficients);
  }

  C of[rows][pairs];
};

/// Sets `out` to left right, or adds that to it. It must not be one of the factors.
template <bool adds = false, class C>
QL_NOINLINE void compose(AlgebraMap<C>& out, const AlgebraMap<C>& left, const AlgebraMap<C>& right) {
  constexpr int tile = 4;
  QL_CPU_NO_UNROLL for (int first = 0; first < AlgebraMap<C>::rows; first += tile)
      QL_CPU_NO_UNROLL for (int pair = 0; pair < AlgebraMap<C>::pairs; ++pair) {
    const AlgebraMap<C>& weights = *opaque(&left);
    C sums[tile];
    QL_UNROLL for (int k = 0; k < generators; ++k) {
      const C entries = held(right.of[k][pair]);
      QL_UNROLL for (int i = 0; i < tile; ++i) {
        const C weight = weights.at(first + i, k);
        sums[i] = k > 0  ? real_madd(weight, entries, sums[i])
                  : adds ? real_madd(weight, entries, out.of[first + i][pair])
                         : real_mul(weight, entries);
      }
    }
    QL_UNROLL for (int i = 0; i < tile; ++i) out.of[first + i][pair] = sums[i];
  }
}

/// Adds Re(factor) map to the sum.
template <class C>
QL_NOINLINE void add_multiple(AlgebraMap<C>& sum, C factor, const AlgebraMap<C>& map) {
  QL_CPU_NO_UNROLL for (int a = 0; a < generators; ++a) QL_UNROLL for (int b = 0; b < AlgebraMap<C>::pairs; ++b)
      sum.of[a][b] = real_madd(factor, map.of[a][b], sum.of[a][b]);
}

/// Sets `out` to the map plus `sign` times its transpose.
template <int sign, class C>
QL_NOINLINE void add_transpose(AlgebraMap<C>& out, const AlgebraMap<C>& map) {
  QL_CPU_NO_UNROLL for (int pair = 0; pair < AlgebraMap<C>::pairs; ++pair)
      QL_UNROLL for (int other = 0; other < AlgebraMap<C>::pairs; ++other) {
    const C upper = map.of[2 * other][pair];
    const C lower = map.of[2 * other + 1][pair];
    const C turned[] = {C::from_parts(real_parts(upper), real_parts(lower)),
                        C::from_parts(imaginary_parts(upper), imaginary_parts(lower))};
    QL_UNROLL for (int i = 0; i < 2; ++i) out.of[2 * pair + i][other] =
        sign > 0 ? map.of[2 * pair + i][other] + turned[i] : map.of[2 * pair + i][other] - turned[i];
  }
}

/// tr(a b^T), as a real part.
template <class C>
QL_NOINLINE C overlap(const AlgebraMap<C>& a, const AlgebraMap<C>& b) {
  Values<C, AlgebraMap<C>::pairs> sums;
  QL_UNROLL for (C& sum : sums.at) sum = C::splat(0);
  QL_CPU_NO_UNROLL for (int row = 0; row < generators; ++row)
      QL_UNROLL for (int pair = 0; pair < AlgebraMap<C>::pairs; ++pair) sums[pair] =
          conj_madd(a.of[row][pair], b.of[row][pair], sums[pair]);
  QL_UNROLL for (int pair = 1; pair < AlgebraMap<C>::pairs; ++pair) sums[0] = sums[0] + sums[pair];
  return real_part(sums[0]);
}

/// Returns x + factor map^T v.
template <class C>
inline QL_INLINE Coefficients<C> plus_transposed_times(const Coefficients<C>& x, double factor,
                                                       const AlgebraMap<C>& map, const Coefficients<C>& v) {
  Coefficients<C> result;
  QL_UNROLL for (int pair = 0; pair < (generators + 1) / 2; ++pair) {
    C sum = real_mul(v[0], map.of[0][pair]);
    QL_UNROLL for (int k = 1; k < generators; ++k) sum = real_madd(v[k], map.of[k][pair], sum);
    QL_UNROLL for (int b = 2 * pair; b < 2 * pair + 2; ++b) if (b < generators) result[b] =
        real_part(real_madd(C::splat(factor), b % 2 == 0 ? sum : swap_parts(sum), x[b]));
  }
  return result;
}

/// The map T -> factor TA(T x).
template <class C>
QL_NOINLINE AlgebraMap<C> times_from_right(double factor, Matrix<C> x) {
  x = plus(zero_matrix<C>(), factor, x);
  AlgebraMap<C> map;
  if constexpr (AlgebraMap<C>::rows > generators) map = AlgebraMap<C>::diagonal(C::splat(0));
  QL_UNROLL for (int pair = 0; pair < (generators + 1) / 2; ++pair) {
    Matrix<C> products[] = {zero_matrix<C>(), zero_matrix<C>()};
    add_generator_times(products[0], 2 * pair, *opaque(&x));
    if (2 * pair + 1 < generators) add_generator_times(products[1], 2 * pair + 1, *opaque(&x));
    const Coefficients<C> columns[] = {coefficients_of(products[0]), coefficients_of(products[1])};
    QL_UNROLL for (int a = 0; a < generators; ++a) map.of[a][pair] =
        C::from_parts(real_parts(columns[0][a]), real_parts(columns[1][a]));
  }
  return map;
}

/// The sum over b of T^b times the element whose coefficients are row b of the map.
template <class C>
QL_NOINLINE Matrix<C> generators_times_rows(const AlgebraMap<C>& map) {
  Matrix<C> sum = zero_matrix<C>();
  QL_UNROLL for (int b = 0; b < generators; ++b) add_generator_times(sum, b, opaque(&map)->element_of_row(b));
  return sum;
}

/// Inverts in place, and returns the determinant. There is no pivoting, so the map must be positive.
template <class C>
QL_NOINLINE C invert_map(AlgebraMap<C>& map) {
  C determinant = C::splat(1);
  QL_UNROLL for (int k = 0; k < generators; ++k) {
    determinant = real_mul(map.at(k, k), determinant);
    const C root = inverse_sqrt(map.at(k, k));
    map.set(k, k, C::splat(1));
    Values<C, AlgebraMap<C>::pairs> pivot_row;
    QL_UNROLL for (int b = 0; b < AlgebraMap<C>::pairs; ++b) pivot_row[b] = map.of[k][b] =
        real_mul(real_mul(root, root), map.of[k][b]);
    QL_CPU_NO_UNROLL for (int a = 0; a < generators; ++a) {
      if (a == k) continue;
      const C multiple = C::splat(0) - map.at(a, k);
      map.set(a, k, C::splat(0));
      QL_UNROLL for (int b = 0; b < AlgebraMap<C>::pairs; ++b) map.of[a][b] =
          real_madd(multiple, pivot_row[b], map.of[a][b]);
    }
  }
  return determinant;
}

}  // namespace
}  // namespace ql::kernels
