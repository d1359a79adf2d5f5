// Estimates of the spectrum of a Hermitian positive semi-definite matrix, by Lanczos steps that store no basis.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "solvers/krylov/chebyshev.hpp"

namespace ql {

/// Everything here is collective.
class SpectrumEstimate {
 public:
  /// Overwrites `noise`. Both `noise` and the callable that `matrix` refers to must outlive this object.
  SpectrumEstimate(LinearMap matrix, FieldSpan noise, Workspace& workspace);

  /// An upper bound, a few per cent above the largest eigenvalue.
  double bound() const { return bound_; }

  /// Returns a value with about this share of the eigenvalues below it. Apart from the statistical scatter of
  /// the noise, it errs on the high side.
  double quantile(double share);
  /// Interpolates that value between fewer nodes. This takes about a quarter of the steps, and may err either
  /// way.
  double rough_quantile(double share);
  /// Estimates the lowest eigenvalue from above. The estimate can be far too high if that eigenvalue is
  /// isolated below the rest.
  double lowest();

 private:
  /// The Gaussian quadrature rule for the spectral density of the noise vector. The nodes ascend, and the
  /// weights add up to one.
  struct Quadrature {
    Eigen::VectorXd nodes, weights;
  };
  Quadrature after(int steps);

  LinearMap matrix_;
  Workspace::Loan other_, w_;
  FieldSpan latest_, older_;
  /// The diagonal and off-diagonal entries of the tridiagonal Lanczos matrix. `norms_` begins with one more
  /// entry, the norm of the noise.
  std::vector<double> diagonal_, norms_;
  double bound_ = 0;
};

}  // namespace ql
