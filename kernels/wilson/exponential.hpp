// The exponential of a clover block, and its derivative.
//
// By the theorem of Cayley and Hamilton, every power of an n x n matrix X is a polynomial of degree n - 1 in X.
// The Taylor series is therefore summed on the n real coefficients of such a polynomial, and not on matrices.
#pragma once

#include "kernels/wilson/clover.hpp"

namespace ql::kernels {
namespace {

/// With this many terms, the series is exact to rounding up to abi::largest_exponent.
constexpr int taylor_terms = 42;

struct InverseFactorials {
  double of[taylor_terms + 1];
};
constexpr InverseFactorials inverse_factorials() {
  InverseFactorials all{{1}};
  for (int k = 1; k <= taylor_terms; ++k) all.of[k] = all.of[k - 1] / k;
  return all;
}

/// Re tr(a b), for Hermitian blocks.
template <class C>
inline QL_DEVICE C trace_of_product(const DenseBlock<C>& a, const DenseBlock<C>& b) {
  C sum = C::splat(0);
  QL_GPU_NO_UNROLL for (int row = 0; row < block_rows; ++row)
      QL_UNROLL for (int column = 0; column < block_rows; ++column) sum =
          conj_madd(a.at[row][column], b.at[row][column], sum);
  return real_part(sum);
}

/// A Hermitian block X, and the functions of it that the exponential clover term needs.
template <class C>
class Exponent {
  static constexpr int n = block_rows;
  /// The real coefficients of 1, X, ... X^(n - 1).
  using Polynomial = Values<C, n>;

 public:
  /// X is taken as zero in the lanes where it is too large.
  QL_DEVICE explicit Exponent(const DenseBlock<C>& x)
      : too_large_(lanes_above(trace_of_product(x, x), abi::largest_exponent * abi::largest_exponent)) {
    powers_[0] = diagonal_block(C::splat(1));
    for (int row = 0; row < n; ++row)
      for (int column = 0; column < n; ++column)
        powers_[1].at[row][column] = select(too_large_, C::splat(0), x.at[row][column]);
    QL_GPU_NO_UNROLL for (int k = 2; k < n; ++k) powers_[k] = commuting_product(powers_[k - 1], powers_[1]);
    // Newton's identities give the characteristic polynomial from the traces of the powers.
    C traces[n];
    QL_GPU_NO_UNROLL for (int k = 1; k <= n; ++k) {
      C sum = traces[k - 1] = trace_of_product(powers_[k - 1], powers_[1]);
      for (int i = 1; i < k; ++i) sum = nmadd(last_power_[n - i], traces[k - i - 1], sum);
      last_power_[n - k] = real_mul(C::splat(1.0 / k), sum);
    }
  }

  QL_DEVICE abi::LaneMask too_large() const { return too_large_; }

  /// exp(X) - 1 + constant
  QL_DEVICE DenseBlock<C> exponential(double constant) const {
    constexpr InverseFactorials factors = inverse_factorials();
    Polynomial series = zero();
    for (int term = taylor_terms; term >= 0; --term)
      horner_step(series, C::splat(term > 0 ? factors.of[term] : constant));
    DenseBlock<C> sum = diagonal_block(series[0]);
    QL_GPU_NO_UNROLL for (int k = 1; k < n; ++k) QL_GPU_NO_UNROLL for (int row = 0; row < n; ++row)
        QL_UNROLL for (int column = 0; column < n; ++column)
            sum.at[row][column] = real_madd(series[k], powers_[k].at[row][column], sum.at[row][column]);
    return sum;
  }

  /// The derivative of exp X along dX is the sum of X^k dX X^l / (k + l + 1)!, which is the sum over k and l
  /// below n of at[k][l] X^k dX X^l.
  struct Derivative {
    Polynomial at[n];
  };
  QL_DEVICE Derivative derivative() const {
    constexpr InverseFactorials factors = inverse_factorials();
    Derivative sum;
    for (Polynomial& row : sum.at) row = zero();
    Polynomial tail = zero();
    for (int term = taylor_terms; term > 0; --term) {
      horner_step(tail, C::splat(factors.of[term]));
      QL_GPU_NO_UNROLL for (int k = 0; k < n; ++k) horner_step(sum.at[k], tail[k]);
    }
    return sum;
  }

  /// X^k v
  template <class Half>
  QL_DEVICE HalfSpinor<C> power_times(int k, const Half& v) const {
    HalfSpinor<C> image;
    QL_GPU_NO_UNROLL for (int row = 0; row < n; ++row) {
      image[row] = C::splat(0);
      QL_UNROLL for (int column = 0; column < n; ++column) image[row] =
          madd(powers_[k].at[row][column], v[column], image[row]);
    }
    return image;
  }

 private:
  static QL_INLINE Polynomial zero() {
    Polynomial p;
    QL_UNROLL for (int k = 0; k < n; ++k) p[k] = C::splat(0);
    return p;
  }

  /// p = X p + constant
  QL_INLINE void horner_step(Polynomial& p, C constant) const {
    const C top = p[n - 1];
    QL_UNROLL for (int k = n - 1; k > 0; --k) p[k] = real_madd(top, last_power_[k], p[k - 1]);
    p[0] = real_madd(top, last_power_[0], constant);
  }

  abi::LaneMask too_large_;
  DenseBlock<C> powers_[n];
  /// X^n, in terms of the lower powers.
  Polynomial last_power_;
};

template <class C>
QL_DEVICE void exponentiate_clover(const abi::CloverExponential& args, abi::Range vectors) {
  for (std::int64_t index = 2 * vectors.begin; index < 2 * vectors.end; ++index) {
    prefetch<Reuse::soon, CloverBlocks<C>::bytes>(CloverBlocks<C>::address(args.exponent.clover, index + 1));
    const Exponent<C> x(read_term<C>(args.exponent, index));
    DenseBlock<C> block = x.exponential(0);
    block.at[0][0] = select(x.too_large(), C::splat(abi::failed_exponential), block.at[0][0]);
    write_block(args.out, index, block);
  }
}

}  // namespace
}  // namespace ql::kernels
