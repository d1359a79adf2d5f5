// The prolongator P, which takes fields from a coarse grid to a finer one, and its adjoint.
#pragma once

#include "solvers/multigrid/coarse_stencil.hpp"

namespace ql {

/// The columns of P are some near-null vectors, cut into aggregates and made orthonormal in each. All fields
/// have 32 bits.
class Transfer {
 public:
  virtual ~Transfer() = default;

  virtual const Aggregates& aggregates() const = 0;
  /// The numbers in one aggregate of a coarse field.
  virtual int rows() const = 0;
  FieldShape coarse_shape(int sources) const { return aggregates().shape(rows(), sources); }
  virtual FieldShape fine_shape(int sources) const = 0;

  /// coarse = P^dagger fine
  virtual void restrict_to_coarse(FieldSpan coarse, FieldView fine) = 0;
  /// Sets `fine` to P coarse, or adds that to it.
  virtual void prolong(FieldSpan fine, FieldView coarse, Result result) = 0;
  /// Sets `fine` to P coarse, for a coarse field that is zero except in one row.
  virtual void prolong_row(FieldSpan fine, FieldView coarse, int /*row*/) {
    prolong(fine, coarse, Result::overwritten);
  }

  /// P^dagger times the near-null vectors, as the sources of one field. They are near-null on the coarse grid
  /// too.
  virtual FieldView coarse_vectors() const = 0;
};

}  // namespace ql
