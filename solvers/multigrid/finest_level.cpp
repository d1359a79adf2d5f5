#include "solvers/multigrid/finest_level.hpp"

#include "solvers/krylov/chebyshev.hpp"
#include "solvers/krylov/descent.hpp"
#include "solvers/multigrid/level.hpp"

namespace ql {
namespace {

/// Sets u to a rough solution, and r to its residual. `bound` lies above the spectrum of a normal matrix.
void smooth(const FineMatrix& matrix, const SmootherSettings& smoother, double bound, FieldSpan u,
            FieldSpan r) {
  const double edge = smoother.edge * bound;
  switch (smoother.method) {
    case SmootherMethod::minimal_residual:
      return minimal_residual(matrix, smoother.steps, u, r, matrix.workspace);
    case SmootherMethod::chebyshev:
      return chebyshev_inverse(matrix, {edge, bound}, smoother.steps, u, r, Residual::kept, matrix.workspace);
    case SmootherMethod::cg:
      // The shift keeps CG to the top of the spectrum.
      zero(u);
      Descent(matrix, {Descent::Norm::energy, 1, edge}, u, r, matrix.workspace).take_steps(smoother.steps);
      FusedBlas().set(r, {{1.0, r}, {edge, u}}).run();
  }
}

/// The coarse grid inverts the asymmetric Schur operator, which is the diagonal term times the symmetric one.
void correct_symmetric(const FineMatrix& matrix, Coarsening& coarse, FieldSpan x, FieldView r) {
  EvenOddParts& parts = matrix.root.dirac.even_odd();
  if (matrix.root.dagger == Dagger::yes) {
    coarse.correct(x, r, Result::overwritten);
    return parts.diagonal_term(x, x, Dagger::yes);
  }
  const auto weighted = matrix.workspace.borrow(r.shape());
  parts.diagonal_term(weighted, r, Dagger::no);
  coarse.correct(x, weighted, Result::overwritten);
}

}  // namespace

std::unique_ptr<Preconditioner> finest_level(const FineMatrix& matrix, FirstCoarsening& first,
                                             const SmootherSettings& smoother, Precision precision) {
  Level::Parts parts{
      .order = matrix.squared ? Level::Order::smooth_then_correct : Level::Order::correct_then_smooth,
      .matrix = matrix.by_source(),
      .smooth =
          [=, bound = first.bound()](FieldSpan u, FieldView r, const std::optional<FieldSpan>& rest) {
            matrix.on_copies(
                precision, u, r, [&](FieldSpan v, FieldSpan s) { smooth(matrix, smoother, bound, v, s); },
                rest);
          },
      .correct =
          [matrix, &coarse = first.coarsening()](FieldSpan x, FieldView r, Result result) {
            if (matrix.squared || matrix.root.schur_form() != SchurForm::symmetric)
              return coarse.correct(x, r, result);
            correct_symmetric(matrix, coarse, x, r);
          }};
  return std::make_unique<Level>(std::move(parts), matrix.workspace);
}

}  // namespace ql
