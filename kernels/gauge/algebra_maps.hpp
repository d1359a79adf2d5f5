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

  static QL_INLINE AlgebraMap diagonal(double entry) {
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
  QL_INLINE void add_to_diagonal(double entry) {
    QL_UNROLL for (int a = 0; a < generators; ++a) set(a, a, at(a, a) + C::splat(entry));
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
QL_CPU_NOINLINE void compose(AlgebraMap<C>& out, const AlgebraMap<C>& left, const AlgebraMap<C>& right) {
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

/// The series of (exp(y) - 1) / y, in Paterson and Stockmeyer's groups of four terms.
template <class C>
class ExponentialQuotient {
  using Map = AlgebraMap<C>;

 public:
  /// Takes at least `terms` terms. y must outlive this object.
  ExponentialQuotient(const Map& y, int terms) : y_(y), last_group_(terms / 4) {
    compose(square_, y, y);
    compose(cube_, square_, y);
    compose(fourth_, square_, square_);
  }

  Map value() const {
    Map sums[2];
    for (int group = last_group_; group >= 0; --group) advance(sums, group);
    return sums[0];
  }

  /// The derivative of the value when y changes by `dy`.
  Map derivative(const Map& dy) const {
    Map d_square, d_cube, d_fourth;
    product_rule(d_square, dy, y_, y_, dy);
    product_rule(d_cube, d_square, y_, square_, dy);
    product_rule(d_fourth, d_square, square_, square_, d_square);
    Map sums[2], changes[2];
    for (int group = last_group_; group >= 0; --group) {
      Map& change = changes[group % 2];
      combine_powers(change, group, dy, d_square, d_cube);
      if (group < last_group_) {
        compose<true>(change, d_fourth, sums[1 - group % 2]);
        compose<true>(change, fourth_, changes[1 - group % 2]);
      }
      if (group > 0) advance(sums, group);
    }
    return changes[0];
  }

 private:
  /// out = a b + c d
  static void product_rule(Map& out, const Map& a, const Map& b, const Map& c, const Map& d) {
    compose(out, a, b);
    compose<true>(out, c, d);
  }

  /// Sets `out` to a group's terms in y, y^2 and y^3, and returns the coefficient of its constant term.
  static QL_CPU_NOINLINE double combine_powers(Map& out, int group, const Map& y, const Map& square,
                                               const Map& cube) {
    const double first = 4 * group;
    double factorial = 1;
    for (int k = 1; k <= 4 * group; ++k) factorial *= k + 1;
    const C weights[] = {C::splat(1 / (factorial * (first + 2))),
                         C::splat(1 / (factorial * (first + 2) * (first + 3))),
                         C::splat(1 / (factorial * (first + 2) * (first + 3) * (first + 4)))};
    QL_CPU_NO_UNROLL for (int a = 0; a < Map::rows; ++a) QL_UNROLL for (int b = 0; b < Map::pairs; ++b)
        out.of[a][b] = real_madd(weights[0], y.of[a][b],
                                 real_madd(weights[1], square.of[a][b], real_mul(weights[2], cube.of[a][b])));
    return 1 / factorial;
  }

  /// One step of Horner's scheme. The sum from a group on is kept in sums[group % 2].
  void advance(Map (&sums)[2], int group) const {
    Map& sum = sums[group % 2];
    sum.add_to_diagonal(combine_powers(sum, group, y_, square_, cube_));
    if (group < last_group_) compose<true>(sum, fourth_, sums[1 - group % 2]);
  }

  const Map& y_;
  int last_group_;
  Map square_, cube_, fourth_;
};

/// The map T -> factor TA(T x).
template <class C>
QL_CPU_NOINLINE AlgebraMap<C> times_from_right(double factor, Matrix<C> x) {
  x = plus(zero_matrix<C>(), factor, x);
  AlgebraMap<C> map;
  if constexpr (AlgebraMap<C>::rows > generators) map = AlgebraMap<C>::diagonal(0);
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
QL_CPU_NOINLINE Matrix<C> generators_times_rows(const AlgebraMap<C>& map) {
  Matrix<C> sum = zero_matrix<C>();
  QL_UNROLL for (int b = 0; b < generators; ++b) add_generator_times(sum, b, opaque(&map)->element_of_row(b));
  return sum;
}

/// Inverts in place, and returns the determinant. There is no pivoting, so the symmetric part must be positive.
template <class C>
QL_CPU_NOINLINE C invert_map(AlgebraMap<C>& map) {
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
