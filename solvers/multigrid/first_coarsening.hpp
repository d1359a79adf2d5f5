// The coarsening of a Dirac operator, which follows the operator's changes with as little work as it can.
#pragma once

#include <list>

#include "solvers/eigen/vector_set.hpp"
#include "solvers/multigrid/coarsening.hpp"
#include "solvers/multigrid/prolongator.hpp"

namespace ql {

/// A normal matrix is coarsened as it stands. For a Schur operator, M itself is coarsened, because the inverse
/// of the Schur operator is a block of the inverse of M. Everything here is collective, and is in the gauge of
/// an IterationGauge that the caller holds.
class FirstCoarsening {
 public:
  /// The near-null vectors have 32 bits, and lie on the sites of the matrix. Those of a Schur operator must be
  /// for M, and not for its adjoint.
  FirstCoarsening(const FineMatrix& matrix, const VectorSet& vectors, const Coord& block);

  /// Takes as many other vectors. After an error this object is of no further use.
  void renew(const FineMatrix& matrix, const VectorSet& vectors);
  /// Sets the vectors to the first of the present ones, made orthonormal over the whole lattice.
  void recall(const VectorSet& vectors);

  /// The correction for the matrix as it now is. For a Schur operator with a dagger, it inverts
  /// gamma5 M^dagger gamma5. This makes only what must be made, and the result is valid until the next call.
  Correction& correction(const FineMatrix& matrix, CoarseSettings settings);
  /// Whether `correction` would need no new coarse operator.
  bool serves(const FineMatrix& matrix) const { return shift_to(matrix).has_value(); }
  /// For a normal matrix that has had a correction, a number above its spectrum.
  double bound() const { return bound_; }

 private:
  std::optional<MassShift> shift_to(const FineMatrix& matrix) const;
  void coarsen(const FineMatrix& matrix);

  Prolongator prolongator_;
  std::unique_ptr<Coarsening> coarsening_;
  /// What the operator was when it was coarsened with the present vectors.
  std::optional<Identity> coarsened_;
  /// The latest comes first.
  std::list<std::pair<CoarseSettings, std::unique_ptr<Correction>>> corrections_;
  double bound_ = 0;
};

}  // namespace ql
