// The force of sums of terms Re y^dagger M x, on the links that M is made of.
#pragma once

#include <optional>

#include "gauge/matrix_field.hpp"
#include "lattice/field/workspace.hpp"
#include "operators/linear_operator.hpp"

namespace ql {

/// A part of a force that is collected in some other form, and turned into a force only once for the whole sum.
class DeferredForce {
 public:
  virtual ~DeferredForce() = default;
  virtual void add_to(MatrixSpan force) = 0;
};

/// A sum of forces, which starts at zero. Its fields have 64 bits and one source. Everything here is
/// collective.
class QuarkForce {
 public:
  explicit QuarkForce(Lattice& lattice) : force_(lattice, matrix_shape(axes)), workspace_(lattice) {
    lattice.require_sound(KernelFamily::forces);
  }

  /// Adds the force of weight Re y^dagger A x at fixed y and x, where A is M or a Schur operator.
  void add(double weight, FieldView y, const LinearOperator& matrix, FieldView x);

  /// Adds the force of the clover terms to `out`, and takes it out of the sum. This serves clover terms that
  /// are made of other links than the hopping terms.
  void finish_clover(MatrixSpan out, MatrixView links);
  /// Puts the sum in `out`, and resets it to zero.
  void finish(MatrixSpan out, MatrixView links);

  // Operators add their forces through the functions below.

  MatrixSpan direct() const { return force_; }
  /// The anti-Hermitian matrices Gamma, one for each site and plane, of the term Re tr(Gamma times the plane's
  /// clover leaves). Operators add to Gamma, and `finish` computes the force of that term once for the whole
  /// sum.
  abi::SomeMatrices leaf_factors(Sites sites);
  /// What this owner has deferred. It is null until the owner fills it.
  std::unique_ptr<DeferredForce>& deferred(const void* owner);
  Workspace& workspace() { return workspace_; }

 private:
  MatrixField force_;
  Workspace workspace_;
  /// At each site this field has room for the four links, followed by the six matrices of `leaf_factors`.
  std::optional<MatrixLoan> leaves_;
  std::vector<std::pair<const void*, std::unique_ptr<DeferredForce>>> deferred_;
};

}  // namespace ql
