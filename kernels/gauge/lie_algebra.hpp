// The algebra su(N), for any N: its elements as colour matrices, and linear maps of them as real matrices.
#pragma once

#include "kernels/gauge/group.hpp"
#include "kernels/gauge/paths.hpp"

namespace ql::kernels {
namespace {

constexpr int generators = abi::matrix_size - 1;

template <class C>
inline QL_INLINE Matrix<C> fast_product(const Matrix<C>& a, const Matrix<C>& b) {
  return product<Rounding::fastest>(a, b);
}

/// a + factor b
template <class C>
inline QL_INLINE Matrix<C> plus(Matrix<C> a, double factor, const Matrix<C>& b) {
  QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) a[k] = real_madd(C::splat(factor), b[k], a[k]);
  return a;
}

template <class C>
inline QL_INLINE Matrix<C> zero_matrix() {
  Matrix<C> a;
  QL_UNROLL for (C& entry : a.at) entry = C::splat(0);
  return a;
}

/// Adds factor a to one matrix of a field.
template <class C>
inline QL_INLINE void accumulate(void* field, std::int64_t index, double factor, const Matrix<C>& a) {
  Matrices<C>::write(field, index, plus(Matrices<C>::read(field, index), factor, a));
}

/// Both matrices must be anti-Hermitian, because b a is taken to be the adjoint of a b.
template <class C>
inline QL_INLINE Matrix<C> commutator(const Matrix<C>& a, const Matrix<C>& b) {
  const Matrix<C> ab = fast_product(a, b);
  return plus(ab, -1, adjoint(ab));
}

/// The coefficients of an element in the basis T^a = i lambda^a / 2, where lambda^a are Gell-Mann's matrices.
/// They are held in the real parts, and are indexed like the entries of a colour matrix: an index off the
/// diagonal belongs to an off-diagonal generator, and an index on it to a diagonal generator.
template <class C>
using Coefficients = Values<C, generators>;

inline QL_INLINE double diagonal_norm(int k) { return __builtin_sqrt(2.0 / ((k + 1) * (k + 2))); }

/// Returns the coefficients of TA(x), the traceless anti-Hermitian part of x.
template <class C>
inline Coefficients<C> coefficients_of(const Matrix<C>& x) {
  constexpr int n = abi::colours;
  Coefficients<C> result;
  C before = C::splat(0);
  QL_UNROLL for (int i = 0; i < n - 1; ++i) {
    before = before + x[i * n + i];
    const C traceless = real_madd(C::splat(-(i + 1)), x[(i + 1) * (n + 1)], before);
    result[i * n + i] = real_mul(C::splat(diagonal_norm(i)), swap_parts(traceless));
    for (int j = i + 1; j < n; ++j) {
      const C entry = x[i * n + j] - conj(x[j * n + i]);
      result[i * n + j] = entry;
      result[j * n + i] = swap_parts(entry);
    }
  }
  QL_UNROLL for (C& coefficient : result.at) coefficient = real_part(coefficient);
  return result;
}

template <class C>
inline Matrix<C> element_of(const Coefficients<C>& coefficients) {
  constexpr int n = abi::colours;
  Matrix<C> x = zero_matrix<C>();
  QL_UNROLL for (int i = 0; i < n - 1; ++i) {
    const C diagonal = real_mul(coefficients[i * n + i], C::splat(0, diagonal_norm(i) / 2));
    for (int j = 0; j <= i; ++j) x[j * n + j] = x[j * n + j] + diagonal;
    x[(i + 1) * (n + 1)] = real_mul(C::splat(-(i + 1)), diagonal);
    for (int j = i + 1; j < n; ++j) {
      x[i * n + j] = real_madd(coefficients[i * n + j], C::splat(0.5),
                               real_mul(coefficients[j * n + i], C::splat(0, 0.5)));
      x[j * n + i] = C::splat(0) - conj(x[i * n + j]);
    }
  }
  return x;
}

/// A linear map of the algebra, by rows.
template <class C>
struct AlgebraMap {
  Coefficients<C> row[generators];
};

template <class C>
inline AlgebraMap<C> diagonal_map(double diagonal) {
  AlgebraMap<C> map;
  for (int a = 0; a < generators; ++a)
    for (int b = 0; b < generators; ++b) map.row[a][b] = C::splat(a == b ? diagonal : 0);
  return map;
}

enum class Entries { real, complex };

/// start + left right
template <Entries entries = Entries::real, class C>
QL_CPU_NOINLINE AlgebraMap<C> composed(const AlgebraMap<C>& start, const AlgebraMap<C>& left,
                                       const AlgebraMap<C>& right) {
  AlgebraMap<C> result;
  for (int a = 0; a < generators; ++a) {
    Coefficients<C> sum = start.row[a];
    QL_CPU_NO_UNROLL for (int k = 0; k < generators; ++k) {
      const C weight = left.row[a][k];
      QL_UNROLL for (int b = 0; b < generators; ++b) {
        const C entry = right.row[k][b];
        sum[b] = entries == Entries::real ? real_madd(weight, entry, sum[b]) : madd(weight, entry, sum[b]);
      }
    }
    result.row[a] = sum;
  }
  return result;
}

/// At least `terms` terms of the series of (exp(y) - 1) / y, in Paterson and Stockmeyer's groups of four.
template <Entries entries, class C>
inline AlgebraMap<C> exponential_quotient(const AlgebraMap<C>& y, int terms) {
  const AlgebraMap<C> zero = diagonal_map<C>(0);
  const AlgebraMap<C> square = composed<entries>(zero, y, y);
  const AlgebraMap<C> cube = composed<entries>(zero, square, y);
  const AlgebraMap<C> fourth = composed<entries>(zero, square, square);
  const auto group = [&](int first) {
    double weight = 1;
    for (int k = 1; k <= first; ++k) weight /= k + 1;
    const C weights[] = {C::splat(weight / (first + 2)), C::splat(weight / ((first + 2) * (first + 3))),
                         C::splat(weight / ((first + 2) * (first + 3) * (first + 4)))};
    AlgebraMap<C> sum;
    for (int a = 0; a < generators; ++a) {
      QL_UNROLL for (int b = 0; b < generators; ++b) sum.row[a][b] =
          real_madd(weights[0], y.row[a][b],
                    real_madd(weights[1], square.row[a][b], real_mul(weights[2], cube.row[a][b])));
      sum.row[a][a] = sum.row[a][a] + C::splat(weight);
    }
    return sum;
  };
  AlgebraMap<C> sum = group(terms / 4 * 4);
  for (int first = terms / 4 * 4 - 4; first >= 0; first -= 4)
    sum = composed<entries>(group(first), fourth, sum);
  return sum;
}

/// The map T -> factor TA(T x).
template <class C>
inline AlgebraMap<C> times_from_right(double factor, const Matrix<C>& x, const Matrix<C> (&basis)[generators]) {
  AlgebraMap<C> map;
  for (int b = 0; b < generators; ++b) {
    const Coefficients<C> column = coefficients_of(fast_product(basis[b], x));
    for (int a = 0; a < generators; ++a) map.row[a][b] = real_mul(C::splat(factor), column[a]);
  }
  return map;
}

/// Inverts in place, and returns the determinant. There is no pivoting, so the symmetric part must be positive.
template <class C>
inline C invert_map(AlgebraMap<C>& map) {
  C determinant = C::splat(1);
  for (int k = 0; k < generators; ++k) {
    determinant = real_mul(map.row[k][k], determinant);
    const C root = inverse_sqrt(map.row[k][k]);
    map.row[k][k] = C::splat(1);
    for (C& entry : map.row[k].at) entry = real_mul(real_mul(root, root), entry);
    for (int a = 0; a < generators; ++a) {
      if (a == k) continue;
      const C multiple = C::splat(0) - map.row[a][k];
      map.row[a][k] = C::splat(0);
      for (int b = 0; b < generators; ++b) map.row[a][b] = real_madd(multiple, map.row[k][b], map.row[a][b]);
    }
  }
  return determinant;
}

template <class C>
void add_antihermitian(const abi::PathSum& args, abi::Range steps) {
  for (std::int64_t step = steps.begin; step < steps.end; ++step)
    sum_paths_at<C, Rounding::fastest>(args, step, [&](int output, const Matrix<C>& sum) QL_LAMBDA {
      const auto index = [&](std::int64_t at)
                             QL_LAMBDA { return std::int64_t{args.table.vectors[at]} * args.outputs + output; };
      prefetch<Reuse::soon, Matrices<C>::bytes>(Matrices<C>::address(args.out, index(step + 1)));
      const Matrix<C> part = traceless_antihermitian(sum, args.scale);
      // An output that is not kept may hold anything.
      Matrices<C>::write(
          args.out, index(step),
          args.keep == 0 ? part : plus(part, args.keep, Matrices<C>::read(args.out, index(step))));
    });
}

}  // namespace
}  // namespace ql::kernels
