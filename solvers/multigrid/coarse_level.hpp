// All that lies below the fine lattice: the prolongator, the coarse operator and its solver.
#pragma once

#include "solvers/eigen/vector_set.hpp"
#include "solvers/multigrid/coarse_solver.hpp"

namespace ql {

/// A normal matrix is coarsened as it is. For a Schur operator M is, whose inverse has the Schur operator's as
/// a block. Everything here is collective.
class CoarseLevel {
 public:
  /// The vectors have 32 bits, and lie on the sites of the matrix.
  CoarseLevel(const FineMatrix& matrix, VectorSet vectors, const Coord& block);

  Prolongator& prolongator() { return prolongator_; }
  /// Those that it was made from.
  VectorSet vectors();

  /// Brings the coarse operator and its solver up to date, making only what must be made.
  void follow(const FineMatrix& matrix, const CoarseSettings& settings);
  /// Of a normal matrix: above its spectrum.
  double bound() const { return bound_; }

  /// x = P (P^dagger A P)^-1 P^dagger r
  void correct(FieldSpan x, FieldView r, Result result);

 private:
  Sites sites_;
  Prolongator prolongator_;
  std::unique_ptr<CoarseOperator> coarse_;
  std::unique_ptr<CoarseSolver> solver_;
  /// What each of those two was made for.
  Identity coarsened_{}, solved_{};
  CoarseSettings settings_{};
  double bound_ = 0;
  Workspace workspace_;
};

}  // namespace ql
