// The algebra of colour matrices, and the sum of their traces.
#pragma once

#include <math.h>  // NOLINT(modernize-deprecated-headers): a GPU has these functions in the global namespace.

#include "kernels/abi/links.hpp"
#include "kernels/simd/prefetch.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

template <class C>
inline QL_INLINE Matrix<C> adjoint(const Matrix<C>& a) {
  constexpr int n = abi::colours;
  Matrix<C> result;
  QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) result[k] = conj(a[k % n * n + k / n]);
  return result;
}

template <class C>
inline QL_INLINE C real_part(C a) {
  return real_mul(a, C::splat(1));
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

/// ln |a|, as a real part.
template <class C>
inline QL_DEVICE C log_modulus(C a) {
  return lane_by_lane(a, [](double& real, double& imaginary) {
    real = ::log(::hypot(real, imaginary));
    imaginary = 0;
  });
}

template <class C, class Entries>
inline QL_INLINE C trace_of(const Entries& matrix) {
  C sum = matrix[0];
  QL_UNROLL for (int c = 1; c < abi::colours; ++c) sum = sum + matrix[c * abi::colours + c];
  return sum;
}

enum class Rounding { fastest, same_everywhere };

/// a b, and c + a b.
template <Rounding rounding, class C>
inline QL_INLINE C rounded_mul(C a, C b) {
  return rounding == Rounding::fastest ? a * b : unfused_mul(a, b);
}
template <Rounding rounding, class C>
inline QL_INLINE C rounded_madd(C a, C b, C c) {
  return rounding == Rounding::fastest ? madd(a, b, c) : c + unfused_mul(a, b);
}

enum class Form { plain, adjoint };

/// One row of a b, where each factor is taken in its form.
template <Rounding rounding, Form left_form = Form::plain, Form right_form = Form::plain, class C>
inline QL_INLINE Colours<C> row_of_product(const Matrix<C>& a, const Matrix<C>& b, int row) {
  constexpr int n = abi::colours;
  constexpr bool turns_left = left_form == Form::adjoint;
  constexpr bool turns_right = right_form == Form::adjoint;
  Colours<C> sum;
  QL_UNROLL for (int k = 0; k < n; ++k) {
    const C left = held(a[turns_left ? k * n + row : row * n + k]);
    QL_UNROLL for (int column = 0; column < n; ++column) {
      const C right = held(b[turns_right ? column * n + k : k * n + column]);
      C& to = sum[column];
      const C turned = turns_left ? left : right;
      const C other = turns_left ? right : left;
      if constexpr (turns_left == turns_right) {
        to = k == 0 ? rounded_mul<rounding>(left, right) : rounded_madd<rounding>(left, right, to);
      } else if constexpr (rounding == Rounding::fastest) {
        to = k == 0 ? conj_mul(turned, other) : conj_madd(turned, other, to);
      } else {
        to = k == 0 ? unfused_mul(conj(turned), other) : to + unfused_mul(conj(turned), other);
      }
    }
  }
  if constexpr (turns_left && turns_right) {
    QL_UNROLL for (C& entry : sum.at) entry = conj(entry);
  }
  return sum;
}

template <Rounding rounding = Rounding::same_everywhere, class C>
QL_CPU_NOINLINE Matrix<C> product(const Matrix<C>& a, const Matrix<C>& b) {
  Matrix<C> result;
  QL_UNROLL for (int row = 0; row < abi::colours; ++row) {
    const Colours<C> sum = row_of_product<rounding>(a, *opaque(&b), row);
    QL_UNROLL for (int column = 0; column < abi::colours; ++column) result[row * abi::colours + column] =
        sum[column];
  }
  return result;
}

template <class C>
QL_DEVICE void trace(const abi::Trace& args, abi::Range vectors) {
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector) {
    C sum = C::splat(0);
    for (int i = 0; i < args.matrices; ++i)
      sum = sum + trace_of<C>(Matrices<C>::view(args.in, vector * args.matrices + i));
    add_to_sum(args.sums, vector, 0, sum);
  }
}

}  // namespace
}  // namespace ql::kernels
