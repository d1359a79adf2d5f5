// The coarsening of a Dirac operator, which follows the operator's changes with as little work as it can.
#pragma once

#include <optional>

#include "solvers/eigen/vector_set.hpp"
#include "solvers/multigrid/coarsening.hpp"
#include "solvers/multigrid/prolongator.hpp"

namespace ql {

/// A normal matrix is coarsened as it stands. For a Schur operator, M itself is coarsened, because the inverse
/// of the Schur operator is a block of the inverse of M. Everything here is collective.
class FirstCoarsening {
 public:
  /// The near-null vectors have 32 bits, and lie on the sites of the matrix.
  FirstCoarsening(const FineMatrix& matrix, VectorSet vectors, const Coord& block);

  /// Returns the near-null vectors from which the coarsening was made.
  VectorSet vectors();

  /// Brings the coarse operators and their solvers up to date, and makes only what must be made.
  void follow(const FineMatrix& matrix, const CoarseSettings& settings);

  // These two need a call of `follow` first.
  Coarsening& coarsening() { return *coarsening_; }
  /// For a normal matrix, a number above its spectrum.
  double bound() const { return bound_; }

 private:
  void coarsen(const FineMatrix& matrix);

  Sites sites_;
  Prolongator prolongator_;
  std::unique_ptr<Coarsening> coarsening_;
  /// What the operator was when it was coarsened, and when the coarse solver was made.
  Identity coarsened_{};
  std::optional<Identity> solved_;
  CoarseSettings settings_{};
  double bound_ = 0;
};

}  // namespace ql
