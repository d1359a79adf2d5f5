// The lowest eigenpairs of a Hermitian positive semi-definite matrix H, by thick-restart Lanczos on a Chebyshev
// polynomial of H. The method finds the polynomial's interval by itself.
#pragma once

#include "solvers/eigen/vector_set.hpp"

namespace ql {

struct LanczosSettings {
  int count;
  /// The dimension of the matrix. It must be at least 2 count, and at least count + 4.
  std::int64_t dimension;
  /// The tolerance on |H v - value v|, relative to the largest eigenvalue.
  double tolerance;
  std::int64_t max_applications;
  /// Whether to look for all eigenvectors of a degenerate eigenvalue. A Krylov space holds only one of them, so
  /// finding the others takes at least one more start from fresh noise.
  enum class Repeated { all, as_found } repeated = Repeated::all;
};

struct Eigenpairs {
  /// The vectors are orthonormal.
  VectorSet vectors;
  /// The eigenvalues, in ascending order.
  Eigen::VectorXd values{};
  /// |H v - value v| relative to the largest eigenvalue, recomputed for the returned vectors.
  Eigen::VectorXd residuals{};
  /// True if the search finished, and false if it ran out of applications or was stopped by rounding.
  bool converged = false;
};

/// Works in the precision of `shape`, and needs memory for about 1.5 count + 30 fields. Collective.
Eigenpairs lowest_modes(LinearMap matrix, Lattice& lattice, const FieldShape& shape,
                        const LanczosSettings& settings, Noise noise = start_noise);

}  // namespace ql
