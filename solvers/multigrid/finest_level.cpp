#include "solvers/multigrid/finest_level.hpp"

#include "solvers/krylov/chebyshev.hpp"
#include "solvers/krylov/descent.hpp"
#include "solvers/multigrid/level.hpp"
#include "solvers/multigrid/schur_smoother.hpp"

namespace ql {
namespace {

/// Sets u to a rough solution, and r to its residual. `bound` lies above the spectrum of the normal matrix.
void smooth_normal(const FineMatrix& matrix, const SmootherSettings& smoother, double bound, FieldSpan u,
                   FieldSpan r) {
  const double edge = smoother.edge * bound;
  if (smoother.method == SmootherMethod::chebyshev)
    return chebyshev_inverse(matrix, {edge, bound}, smoother.steps, u, r, Residual::kept, matrix.workspace);
  // The shift keeps CG to the top of the spectrum.
  zero(u);
  Descent(matrix, {Descent::Norm::energy, 1, edge}, u, r, matrix.workspace).take_steps(smoother.steps);
  FusedBlas().set(r, {{1.0, r}, {edge, u}}).run();
}

Level::Parts normal_level(const FineMatrix& matrix, Correction& coarse, const SmootherSettings& smoother,
                          double bound, Precision precision) {
  return {.order = Level::Order::smooth_then_correct,
          .matrix = matrix.by_source(),
          .smooth =
              [=](FieldSpan u, FieldView r, const std::optional<FieldSpan>& rest) {
                matrix.on_copies(
                    precision, u, r,
                    [&](FieldSpan v, FieldSpan s) { smooth_normal(matrix, smoother, bound, v, s); },
                    {.rest = rest});
              },
          .correct = [&coarse](FieldSpan x, FieldView r, Result result) { coarse.apply(x, r, result); }};
}

Level::Parts schur_level(const FineMatrix& matrix, Correction& coarse, const SmootherSettings& smoother,
                         Precision precision) {
  return {.order = Level::Order::correct_then_smooth,
          .matrix = matrix.by_source(),
          .smooth =
              [=](FieldSpan u, FieldView r, const std::optional<FieldSpan>& /*rest*/) {
                matrix.on_copies(precision, u, r,
                                 [&](FieldSpan v, FieldSpan b) { smooth_schur(matrix, smoother, v, b); },
                                 {.has_guess = true});
              },
          .correct =
              [&coarse, dagger = matrix.root.dagger](FieldSpan x, FieldView r, Result /*overwritten*/) {
                if (dagger == Dagger::no) return coarse.apply(x, r, Result::overwritten);
                copy(x, r);
                scale_chiralities(x, 1, -1);
                coarse.apply(x, x, Result::overwritten);
                scale_chiralities(x, 1, -1);
              }};
}

}  // namespace

std::unique_ptr<Preconditioner> finest_level(const FineMatrix& matrix, FirstCoarsening& first,
                                             const MultigridSettings& settings, Precision precision) {
  CoarseSettings own = settings.coarse;
  if (!matrix.squared) own.precision = precision;
  Correction& coarse = first.correction(matrix, own);
  if (matrix.squared)
    return std::make_unique<Level>(normal_level(matrix, coarse, settings.smoother, first.bound(), precision),
                                   matrix.workspace);
  return for_either_form(matrix, std::make_unique<Level>(schur_level(in_asymmetric_form(matrix), coarse,
                                                                     settings.smoother, precision),
                                                         matrix.workspace));
}

}  // namespace ql
