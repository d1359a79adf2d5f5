#include "operators/quark_force.hpp"

#include <utility>

#include "gauge/action/clover_force.hpp"

namespace ql {

void QuarkForce::add(double weight, FieldView y, const LinearOperator& matrix, FieldView x) {
  if (matrix.dagger == Dagger::yes) return add(weight, x, matrix.adjoint(), y);
  DiracOperator& dirac = matrix.dirac;
  const Sites kept = matrix.sites();
  if (kept == Sites::all) return dirac.add_force(*this, weight, y, x);

  // The derivative of a Schur operator equals that of M between completed fields. x is completed so that M x
  // vanishes on the other parity, and y so that M^dagger y does.
  EvenOddParts& parts = dirac.even_odd();
  const auto left = workspace_.borrow(x.shape().on(Sites::all));
  const auto right = workspace_.borrow(left.shape());
  const auto nothing = workspace_.borrow(left.shape());
  zero(nothing);
  copy(left[kept], y);
  copy(right[kept], x);
  if (matrix.schur_form() == SchurForm::right_preconditioned) parts.from_preconditioned_unknown(right[kept]);
  if (matrix.schur_form() == SchurForm::symmetric) parts.diagonal_inverse(left[kept], left[kept], Dagger::yes);
  parts.back_substitute(left, kept, nothing, Dagger::yes);
  parts.back_substitute(right, kept, nothing, Dagger::no);
  dirac.add_force(*this, weight, left, right);
  if (matrix.schur_form() != SchurForm::symmetric) return;

  // The symmetric form also needs the derivative of the inverse diagonal term in front.
  matrix.apply(right[kept], x);
  zero(left[opposite(kept)]);
  zero(right[opposite(kept)]);
  dirac.add_force(*this, -weight, left, right);
}

abi::SomeMatrices QuarkForce::leaf_factors(Sites sites) {
  if (!leaves_) zero(leaves_.emplace(workspace_.borrow(matrix_shape(axes + abi::planes))));
  return matrices_from((*leaves_)[sites], axes);
}

std::unique_ptr<DeferredForce>& QuarkForce::deferred(const void* owner) {
  for (auto& [known, kept] : deferred_)
    if (known == owner) return kept;
  return deferred_.emplace_back(owner, nullptr).second;
}

void QuarkForce::finish_clover(MatrixSpan out, MatrixView links) {
  if (!leaves_) return;
  add_clover_force(out, *leaves_, links);
  leaves_.reset();
}

void QuarkForce::finish(MatrixSpan out, MatrixView links) {
  finish_clover(force_, links);
  for (const auto& [owner, kept] : std::exchange(deferred_, {}))
    if (kept) kept->add_to(force_);
  copy(out, force_);
  zero(force_);
}

}  // namespace ql
