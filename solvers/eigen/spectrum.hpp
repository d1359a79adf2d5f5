// Estimates of the spectrum of a Hermitian matrix that is not negative, by Lanczos steps that keep no vectors.
#pragma once

#include <vector>

#include "solvers/krylov/chebyshev.hpp"

namespace ql {

/// Everything here is collective.
class SpectrumEstimate {
 public:
  /// Overwrites `noise`, which like what `matrix` refers to must outlive this.
  SpectrumEstimate(LinearMap matrix, FieldSpan noise, Workspace& workspace);

  /// A few per cent above the largest eigenvalue.
  double bound() const { return bound_; }

  /// A value with about this share of the eigenvalues below it. It errs upwards, but for the noise's own
  /// scatter.
  double quantile(double share);
  /// The lowest eigenvalue, from above. It can be well off if that stands alone below the rest.
  double lowest();

 private:
  /// Gauss's rule for the spectrum as the noise sees it: rising nodes, and weights that add up to one.
  struct Quadrature {
    std::vector<double> nodes, weights;
  };
  Quadrature after(int steps);

  LinearMap matrix_;
  Workspace::Loan other_, w_;
  FieldSpan latest_, older_;
  /// Of the tridiagonal matrix. The first norm is that of the noise.
  std::vector<double> diagonal_, norms_;
  double bound_ = 0;
};

}  // namespace ql
