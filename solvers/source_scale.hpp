// Keeps the squared norms of a solve within the range of doubles, whatever the size of its source.
#pragma once

#include <optional>

#include "lattice/blas/fused_blas.hpp"
#include "lattice/field/workspace.hpp"

namespace ql {

/// Scales only sources that are extremely large or small, and by powers of two, which is exact. Everything here
/// is collective.
class SourceScale {
 public:
  /// Refuses a source that is not finite.
  SourceScale(FieldView b, Workspace& workspace);

  /// The scaled source, and its norms.
  FieldView b() const { return scaled_ ? FieldView(*scaled_) : given_; }
  const Reals& norms() const { return norms_; }
  double factor(int source) const { return factors_[source].real(); }

  void apply(FieldSpan x) const;
  void undo(FieldSpan x) const;

 private:
  FieldView given_;
  Complexes factors_;
  Reals norms_;
  std::optional<Workspace::Loan> scaled_;
};

}  // namespace ql
