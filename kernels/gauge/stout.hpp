// The derivative of a stout step, U' = exp(Z) U with Z = -TA(Omega). stout_jacobian.hpp defines N, Y and J.
#pragma once

#include "kernels/abi/forces.hpp"
#include "kernels/gauge/stout_jacobian.hpp"

namespace ql::kernels {
namespace {

/// The step on one link.
template <class C>
struct StoutLink {
  QL_DEVICE StoutLink(const abi::StoutStep& step, std::int64_t link)
      : omega(adjoint(Matrices<C>::read(step.plaquettes, link))), n(times_from_right(-1, omega)) {
    add_transpose<-1>(y, n);
  }

  Matrix<C> omega;
  AlgebraMap<C> n, y;
};

template <class C>
QL_DEVICE void pull_back(const abi::PullBack& args, abi::Range vectors) {
  const abi::StoutStep& step = args.step;
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
    for (int i = 0; i < step.count; ++i) {
      const auto place = [&](const abi::SomeMatrices& matrices, int ahead = 0) QL_LAMBDA {
        return Matrices<C>::address(matrices.first, (vector + ahead) * matrices.per_site + i);
      };
      prefetch<Reuse::soon, Matrices<C>::bytes>(
          Matrices<C>::address(step.plaquettes, vector * step.count + i + 1));
      const StoutLink<C> link(step, vector * step.count + i);
      prefetch<Reuse::soon, Matrices<C>::bytes>(place(args.force, 1));
      const Coefficients<C> force = coefficients_of(Matrices<C>::read(place(args.force), 0));
      // The series is J times the force, and exp(Y) is 1 + Y J. The transpose of Y is -Y.
      Coefficients<C> series = force;
      Coefficients<C> rotated = force;
      QL_CPU_NO_UNROLL for (int k = step.terms; k >= 0; --k) {
        series = rotated;
        rotated = plus_transposed_times(force, -1.0 / (k + 1), *opaque(&link.y), series);
      }
      prefetch<Reuse::soon, Matrices<C>::bytes>(place(args.links));
      prefetch<Reuse::soon, Matrices<C>::bytes>(place(args.dressed));
      Matrix<C> gamma = element_of(series);
      if (args.jacobian) gamma = plus(gamma, -1, StoutJacobian<C>(link.n, link.y).gradient());
      Matrices<C>::write(
          place(args.force), 0,
          plus(element_of(rotated), -1, traceless_antihermitian(fast_product(link.omega, gamma))));
      Matrices<C>::write(place(args.dressed), 0, fast_product(gamma, Matrices<C>::read(place(args.links), 0)));
    }
}

template <class C>
QL_DEVICE void log_jacobian(const abi::LogJacobian& args, abi::Range vectors) {
  const abi::StoutStep& step = args.step;
  for (std::int64_t index = vectors.begin * step.count; index < vectors.end * step.count; ++index) {
    const StoutLink<C> link(step, index);
    add_to_sum(args.sums, index / step.count, 0, StoutJacobian<C>(link.n, link.y).log_determinant());
  }
}

}  // namespace
}  // namespace ql::kernels
