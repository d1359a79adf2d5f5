// The lowest eigenpairs of a Hermitian matrix that is not negative, by thick-restart Lanczos on a Chebyshev
// polynomial of it. It finds the polynomial's interval by itself.
#pragma once

#include "solvers/eigen/vector_set.hpp"

namespace ql {

struct LanczosSettings {
  int count;
  /// Of the whole space. At least twice the count, and at least 4 more.
  std::int64_t dimension;
  /// On |H v - value v|, relative to the largest eigenvalue.
  double tolerance;
  std::int64_t max_applications;
  /// One Krylov space holds one vector of each eigenvalue. To find the rest takes at least one more.
  enum class Repeated { all, as_found } repeated = Repeated::all;
};

struct Eigenpairs {
  /// Orthonormal.
  VectorSet vectors;
  /// Rising.
  Eigen::VectorXd values{};
  /// As the tolerance measures them, recomputed for the vectors as they are.
  Eigen::VectorXd residuals{};
  /// Whether it ended before its applications ran out, or rounding stopped it.
  bool converged = false;
};

/// In the precision of the shape. It holds about 1.5 count + 30 fields. Collective.
Eigenpairs lowest_modes(LinearMap matrix, Lattice& lattice, const FieldShape& shape,
                        const LanczosSettings& settings, Noise noise = start_noise);

}  // namespace ql
