#include "solvers/krylov/linear_map.hpp"

namespace ql {

Sums FineMatrix::operator()(FieldSpan out, FieldView in, const Fused& blas) const {
  if (!squared) return root.apply(out, in, blas);
  if (root.has_square()) return root.apply_square(out, in, 0, blas);
  const auto half_way = workspace.borrow(in.shape());
  root.apply(half_way, in, {.before = blas.before, .converged = blas.converged});
  return root.adjoint().apply(out, half_way, {.then = blas.then, .converged = blas.converged});
}

void FineMatrix::on_copies(Precision precision, FieldSpan out, FieldView in,
                           FunctionRef<void(FieldSpan, FieldSpan)> work, const Copies& copies) const {
  const int count = is_faster_by_source(in.shape()) ? 1 : in.shape().sources;
  const auto some_in = workspace.borrow(in.shape().in(precision).with_sources(count));
  const auto some_out = workspace.borrow(some_in.shape());
  for (int first = 0; first < in.shape().sources; first += count) {
    copy_sources(some_in, 0, in, first, count);
    if (copies.has_guess) copy_sources(some_out, 0, out, first, count);
    work(some_out, some_in);
    copy_sources(out, first, some_out, 0, count);
    if (copies.rest) copy_sources(*copies.rest, first, some_in, 0, count);
  }
}

}  // namespace ql
