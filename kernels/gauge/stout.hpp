// The derivative of a stout step, U' = exp(Z) U with Z = -rho TA(Omega), and the determinant of its Jacobian.
//
// With Y = -ad Z and J = (exp(Y) - 1) / Y, the step's Jacobian on one link is a rotation times K = 1 + J N.
// N is the map X -> -rho TA(X Omega).
#pragma once

#include "kernels/abi/forces.hpp"
#include "kernels/gauge/algebra_maps.hpp"

namespace ql::kernels {
namespace {

template <class C>
inline QL_INLINE Matrix<C> exponent_of(double rho, const Matrix<C>& omega) {
  return traceless_antihermitian(omega, -rho);
}

/// The factor K in the Jacobian of a stout step on one link.
template <class C>
class Jacobian {
 public:
  Jacobian(const abi::StoutStep& step, const Matrix<C>& omega)
      : rho_(step.rho),
        y_(times_from_right(2, exponent_of(step.rho, omega))),
        n_(times_from_right(-step.rho, omega)),
        series_(y_, step.terms),
        j_(series_.value()) {
    compose(inverse_, j_, n_);
    inverse_.add_to_diagonal(1);
    determinant_ = invert_map(inverse_);
  }

  C determinant() const { return determinant_; }

  /// Returns the matrix G for which ln det K changes by Re tr(G dOmega).
  Matrix<C> gradient() const {
    // tr(dJ N K^-1) is tr(dY E), where E is the derivative of J in the direction N K^-1.
    AlgebraMap<C> product;
    compose(product, n_, inverse_);
    const Matrix<C> through_y = generators_times_rows(series_.derivative(product));
    compose(product, inverse_, j_);
    const Matrix<C> both = plus(adjoint(plus(through_y, 1, generators_times_rows(product))), -1, through_y);
    return plus(zero_matrix<C>(), 2 * rho_, both);
  }

 private:
  double rho_;
  AlgebraMap<C> y_, n_;
  ExponentialQuotient<C> series_;
  AlgebraMap<C> j_, inverse_;
  C determinant_;
};

template <class C>
void pull_back(const abi::PullBack& args, abi::Range vectors) {
  const abi::StoutStep& step = args.step;
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
    for (int i = 0; i < step.count; ++i) {
      const Matrix<C> omega = adjoint(Matrices<C>::read(step.plaquettes, vector * step.count + i));
      const Matrix<C> z = exponent_of(step.rho, omega);
      const std::int64_t link = vector * args.force.per_site + i;
      const Matrix<C> force = Matrices<C>::read(args.force.first, link);
      Matrix<C> series = force;
      for (int k = step.terms; k > 0; --k) series = plus(force, -1.0 / (k + 1), commutator(z, series));
      // exp(Y) = 1 + Y J
      Matrices<C>::write(args.force.first, link, plus(force, -1, commutator(z, series)));
      Matrix<C> gamma = plus(zero_matrix<C>(), 2 * step.rho, series);
      if (args.jacobian) gamma = plus(gamma, -1, Jacobian<C>(step, omega).gradient());
      Matrices<C>::write(args.gamma.first, vector * args.gamma.per_site + i, gamma);
    }
}

template <class C>
void log_jacobian(const abi::LogJacobian& args, abi::Range vectors) {
  const abi::StoutStep& step = args.step;
  for (std::int64_t link = vectors.begin * step.count; link < vectors.end * step.count; ++link) {
    const Jacobian<C> jacobian(step, adjoint(Matrices<C>::read(step.plaquettes, link)));
    add_to_sum(args.sums, link / step.count, 0, log_modulus(jacobian.determinant()));
  }
}

}  // namespace
}  // namespace ql::kernels
