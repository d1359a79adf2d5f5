// The coefficients that a solver makes from sums. The CPU and a device compute them by the same steps.
#pragma once

#include "kernels/abi/blas.hpp"
#include "kernels/sites/number.hpp"

namespace ql::kernels {
namespace {

/// Whether x is finite, and neither zero nor subnormal. Testing its bits raises no floating-point exception.
inline QL_INLINE bool is_normal(double x) {
  const std::uint64_t exponent = __builtin_bit_cast(std::uint64_t, x) >> 52 & 0x7ffU;
  return exponent != 0 && exponent != 0x7ffU;
}

/// Smith's division, which squares neither part of b.
inline QL_INLINE Number divided(Number a, Number b) {
  const bool turned = fabs(b.re) < fabs(b.im);
  if (turned) {
    a = {a.im, -a.re};
    b = {b.im, -b.re};
  }
  const double ratio = b.im / b.re;
  return Number{a.im * ratio + a.re, a.im - a.re * ratio} / (b.im * ratio + b.re);
}

/// Computes the quotient for one source. It never divides by zero, because a Fortran application may trap on
/// such a division.
inline QL_INLINE void divide(const abi::Quotients& args, std::int64_t source) {
  const double* const sums = args.sums + 2 * source * args.products;
  Number divisor = number_at(sums) * args.weights[0];
  if (args.weights[1] != 0) divisor = divisor + number_at(sums + 2) * args.weights[1];
  const Number numerator = number_at(args.numerators + 2 * source);
  Number quotient;
  if (args.are_real) {
    if (is_normal(divisor.re)) quotient = numerator / divisor.re;
  } else if (is_normal(squared(divisor))) {
    quotient = divided(numerator, divisor);
    if (!is_normal(squared(quotient))) quotient = {};
  }
  args.out[2 * source] = quotient.re;
  args.out[2 * source + 1] = quotient.im;
}

}  // namespace
}  // namespace ql::kernels
