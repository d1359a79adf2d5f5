// The determinant of the Jacobian of a stout step on one link, and its gradient.
//
// The step is U' = exp(Z) U with Z = -TA(Omega). Let N be the map X -> -TA(X Omega) of the algebra. Then
// Y = N - N^T is -ad Z. With J = (exp(Y) - 1) / Y, the Jacobian is a rotation times 1 + J N = J S, where
//
//   S = (Y / 2) coth(Y / 2) + (N + N^T) / 2 = 1 + W h(W) + (N + N^T) / 2,   W = Y^2.
//
// S is symmetric. ln det J is the trace of a series in W whose derivative is h(W) / 2.
//
// W has only one nonzero eigenvalue for each pair of colours, and each of these twice. Modulo the polynomial
// chi that has them as its roots, any series in W is a short polynomial, which for SU(3) is a quadratic.
#pragma once

#include "kernels/gauge/algebra_maps.hpp"

namespace ql::kernels {
namespace {

/// The coefficients of h, which are Bernoulli numbers over factorials. A masked step has |Y| < 2, where each
/// term is a tenth of the one before.
struct CothSeries {
  static constexpr int terms = 18;

  /// Solves (Y / 2) coth(Y / 2) sinh(Y / 2) / (Y / 2) = cosh(Y / 2), order by order.
  constexpr CothSeries() {
    double of_sinh[terms + 1] = {1};
    for (int k = 1; k <= terms; ++k) {
      of_sinh[k] = of_sinh[k - 1] / (4 * (2 * k) * (2 * k + 1));
      of[k - 1] = 2 * k * of_sinh[k];
      for (int j = 1; j < k; ++j) of[k - 1] -= of[j - 1] * of_sinh[k - j];
    }
  }

  double of[terms] = {};
};

/// Real numbers are held in real parts here. N and Y must outlive this object.
template <class C>
class StoutJacobian {
  using Map = AlgebraMap<C>;
  static constexpr int roots = abi::colours * (abi::colours - 1) / 2, terms = CothSeries::terms;
  static_assert(roots < terms);

 public:
  QL_DEVICE StoutJacobian(const Map& n, const Map& y) : y_(y) {
    compose(powers_[0], y, y);
    for (int k = 1; k < roots; ++k) compose(powers_[k], powers_[0], powers_[k - 1]);
    divide_series();
    inverse_ = n;
    add_multiple(inverse_, C::splat(-0.5), y);
    inverse_.add_to_diagonal(C::splat(1));
    for (int k = 0; k < roots; ++k) add_multiple(inverse_, divided_[k], powers_[k]);
    determinant_of_s_ = invert_map(inverse_);
  }

  QL_DEVICE C log_determinant() const {
    constexpr CothSeries coth_series;
    Series sums = power_sums_;
    continue_by_chi(sums);
    C sum = log_modulus(determinant_of_s_);
    for (int k = 0; k < terms; ++k) sum = real_madd(C::splat(coth_series.of[k] / (k + 1)), sums[k], sum);
    return sum;
  }

  /// Returns the matrix G for which the logarithm of the determinant changes by 2 Re tr(G dOmega).
  QL_DEVICE Matrix<C> gradient() const {
    // The logarithm changes by tr(S^-1 dN) + tr(D dW), which is tr((S^-1 + 2 (Y D + D Y)) dN).
    Map first = half_of_derivative();
    Map second;
    add_transpose<1>(second, first);
    compose(first, y_, second);
    add_transpose<-1>(second, first);
    add_multiple(second, C::splat(1), inverse_);
    return adjoint(generators_times_rows(second));
  }

 private:
  using Series = Values<C, terms>;

  /// Finds chi by Newton's identities, and divides h by it.
  QL_DEVICE void divide_series() {
    constexpr CothSeries coth_series;
    chi_[0] = C::splat(1);
    QL_UNROLL for (int k = 1; k <= roots; ++k) {
      C trace = powers_[k - 1].at(0, 0);
      QL_UNROLL for (int a = 1; a < generators; ++a) trace = trace + powers_[k - 1].at(a, a);
      power_sums_[k - 1] = real_mul(trace, C::splat(0.5));
      C sum = C::splat(0);
      QL_UNROLL for (int i = 1; i <= k; ++i) sum = real_madd(chi_[k - i], power_sums_[i - 1], sum);
      chi_[k] = real_mul(C::splat(-1.0 / k), sum);
    }
    QL_UNROLL for (int k = terms - 1; k >= 0; --k) {
      C sum = C::splat(0);
      QL_UNROLL for (int i = roots; i > 0; --i) if (k + i >= roots && k + i < terms) sum =
          real_madd(chi_[i], divided_[k + i], sum);
      divided_[k] = C::splat(coth_series.of[k]) - sum;
    }
  }

  /// Given tr(A W^(k + 1)) for k below the number of roots, computes it for all later k.
  QL_DEVICE void continue_by_chi(Series& traces) const {
    QL_UNROLL for (int k = roots; k < terms; ++k) {
      C sum = C::splat(0);
      QL_UNROLL for (int i = roots; i > 0; --i) sum = real_madd(chi_[i], traces[k - i], sum);
      traces[k] = C::splat(0) - sum;
    }
  }

  /// Adds Re(factor) W^power to the sum.
  QL_DEVICE void add_power(Map& sum, C factor, int power) const {
    if (power == 0) return sum.add_to_diagonal(factor);
    add_multiple(sum, factor, powers_[power - 1]);
  }

  /// A map that gives 2 D when its transpose is added.
  QL_DEVICE Map half_of_derivative() const {
    // At fixed coefficients r of the remainder, D is the sum of r[i + j] W^i S^-1 W^j. The terms with i > j
    // count twice, and stand for their transposes too.
    Map sums[2];
    for (int j = (roots - 1) / 2; j >= 0; --j) {
      Map left = Map::diagonal(C::splat(0));
      for (int i = j; i + j < roots; ++i)
        add_power(left, real_mul(C::splat(i > j ? 2 : 1), divided_[i + j]), i);
      compose(sums[j % 2], left, inverse_);
      if (2 * j + 2 < roots) compose<true>(sums[j % 2], sums[1 - j % 2], powers_[0]);
    }

    // The remainder changes by minus the quotient times the change of chi. The rest of D comes from ln det J.
    Series traces;
    for (int k = 0; k < roots; ++k) traces[k] = overlap(inverse_, powers_[k]);
    continue_by_chi(traces);
    Values<C, roots> by_chi;
    QL_UNROLL for (int j = 1; j <= roots; ++j) {
      by_chi[j - 1] = C::splat(0);
      QL_UNROLL for (int k = roots; k < terms; ++k) by_chi[j - 1] =
          real_madd(divided_[k], traces[k - j], by_chi[j - 1]);
    }
    for (int k = 0; k < roots; ++k) {
      C sum = divided_[k];
      for (int j = k; j < roots; ++j) sum = real_madd(chi_[j - k], by_chi[j], sum);
      add_power(sums[0], real_mul(C::splat(0.5), sum), k);
    }
    return sums[0];
  }

  const Map& y_;
  /// W^(k + 1), and half of its trace.
  Map powers_[roots];
  Series power_sums_{};
  /// The coefficients of chi, from the highest power down.
  Values<C, roots + 1> chi_;
  /// The coefficients of the remainder of h / chi, and then those of the quotient.
  Series divided_;
  Map inverse_;
  C determinant_of_s_;
};

}  // namespace
}  // namespace ql::kernels
