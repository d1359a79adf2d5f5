// Deflation of the lowest modes of the coarsest grid.
//
// The near-null vectors from which multigrid was built are still near-null on that grid, so its low modes need
// not be searched for.
#pragma once

#include <Eigen/Core>

#include "solvers/krylov/linear_map.hpp"
#include "solvers/krylov/problem.hpp"
#include "solvers/multigrid/coarse_stencil.hpp"

namespace ql {

/// The preconditioner 1 + (V - A V) (V^dagger A V)^-1 V^dagger. It inverts A on the columns of V, and leaves
/// the rest of the spectrum alone. Everything here is collective.
class GlobalModes final : public Preconditioner {
 public:
  /// V consists of the two chiralities of each source of `vectors`, which lie on the sites that A acts on.
  GlobalModes(LinearMap matrix, FieldView vectors, int rows, Workspace& workspace);

  void apply(FieldSpan z, FieldView r) override;

 private:
  /// Returns V^dagger r, and overwrites `scratch`.
  Eigen::MatrixXcd overlaps(FieldView r, FieldSpan scratch) const;

  int rows_;
  /// These hold V^dagger and V - A V at each site.
  Field adjoints_, differences_;
  ListedProduct at_each_site_, from_first_site_;
  Eigen::MatrixXcd inverse_;
  Workspace& workspace_;
};

}  // namespace ql
