// Deflation, which removes the low modes of a normal matrix from a residual so that CG need not find them
// again.
#pragma once

#include "solvers/eigen/vector_set.hpp"
#include "solvers/krylov/problem.hpp"

namespace ql {

/// Everything here is collective.
class Deflation {
 public:
  /// Any 64-bit vectors are valid, but only those close to eigenvectors save work.
  Deflation(VectorSet vectors, const FineMatrix& matrix);

  const VectorSet& vectors() const { return vectors_; }
  /// Whether this is the matrix that the vectors were last fitted to.
  bool fits(const FineMatrix& matrix) const { return signature(matrix) == signature_; }
  void fit(const FineMatrix& matrix);

  /// Adds to x the combination of the vectors that leaves the least error, in the norm that CG minimises.
  void improve(const Problem& problem, Workspace& workspace) const;

 private:
  /// A fingerprint of the matrix, by which a change is detected: |A v|^2 for the first vector v.
  double signature(const FineMatrix& matrix) const;

  VectorSet vectors_;
  Eigen::VectorXd values_;
  double signature_ = 0;
};

}  // namespace ql
