#include "solvers/krylov/cg_step.hpp"

#include <algorithm>
#include <cmath>

namespace ql {

CgStep::CgStep(const LinearOperator& root, double shift, const FieldShape& shape, Workspace& workspace)
    : root_(root), shift_(shift), w_(workspace.borrow(shape)) {
  if (!root.has_square()) t_.emplace(workspace.borrow(shape));
}

CgStep::Result CgStep::take(FusedBlas& pending, FieldSpan new_r, FieldView r, FieldView p, const Reals& r2,
                            abi::ConvergedSources converged) const {
  Reals alpha(r2.size());
  if (!t_) {
    // These four products also give the norm of the new residual, so an iteration has one sweep and one
    // reduction.
    const Sums sums = root_.apply_square(
        w_, p, shift_, {pending, FusedBlas().dot(p, w_).dot(r, r).dot(r, w_).dot(w_, w_), converged});
    for (int i = 0; i < std::ssize(alpha); ++i)
      if (r2[i] != 0 && std::isnormal(sums(0, i).real())) alpha[i] = sums(1, i).real() / sums(0, i).real();
    pending.clear().set(new_r, {{1.0, r}, {as_complex(-alpha), w_}});
    const Reals overlap = alpha * (alpha * sums.real(3) - sums.real(2));
    return {alpha, std::abs(sums.real(1) - alpha * sums.real(2) + overlap), overlap};
  }

  // p^dagger A^dagger A p is |A p|^2, which is known in time to update r inside the second sweep.
  FusedBlas squares;
  squares.dot(*t_, *t_);
  if (shift_ != 0) squares.dot(p, p);
  const Sums energy = root_.apply(*t_, p, {pending, squares, converged});
  pending.clear();
  // The second sweep is queued before the CPU reads anything, so an iteration waits for a GPU only once.
  const Coefficients minus_alpha = energy.dividing_by_real_part(as_complex(-r2), shift_);
  FusedBlas descend;
  if (shift_ != 0) descend.set(w_, {{1.0, w_}, {shift_, p}});
  descend.set(new_r, {{1.0, r}, {minus_alpha, w_}}).dot(new_r, new_r).dot(new_r, w_);
  const Sums after = root_.adjoint().apply(w_, *t_, {.then = descend, .converged = converged});
  std::ranges::transform(minus_alpha.values(), std::begin(alpha), [](Complex a) { return -a.real(); });
  return {alpha, after.real(0), -alpha * after.real(1)};
}

}  // namespace ql
