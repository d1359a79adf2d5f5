#include "solvers/multigrid/finest_level.hpp"

#include "solvers/krylov/chebyshev.hpp"
#include "solvers/krylov/descent.hpp"
#include "solvers/multigrid/level.hpp"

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

/// The symmetric Schur operator is the inverse of the diagonal term times the asymmetric one.
class SymmetricLevel final : public Preconditioner {
 public:
  SymmetricLevel(const FineMatrix& matrix, Level::Parts asymmetric)
      : matrix_(matrix), level_(std::move(asymmetric), matrix.workspace) {}

  void apply(FieldSpan z, FieldView r) override {
    EvenOddParts& parts = matrix_.root.dirac.even_odd();
    if (matrix_.root.dagger == Dagger::yes) {
      level_.apply(z, r);
      return parts.diagonal_term(z, z, Dagger::yes);
    }
    const auto weighted = matrix_.workspace.borrow(r.shape());
    parts.diagonal_term(weighted, r, Dagger::no);
    level_.apply(z, weighted);
  }

 private:
  FineMatrix matrix_;
  Level level_;
};

}  // namespace

void smooth_schur(const FineMatrix& matrix, const SmootherSettings& smoother, FieldSpan u, FieldSpan b) {
  const LinearOperator& schur = matrix.root;
  if (smoother.method == SmootherMethod::minimal_residual)
    return minimal_residual(matrix, smoother.steps, u, b, matrix.workspace);
  schur.dirac.even_odd().diagonal_inverse(b, b, schur.dagger);
  for (int step = 0; step < smoother.steps; ++step) schur.dirac.multigrid_parts()->relax(u, b, schur.dagger);
  schur.count(u, smoother.steps);
}

std::unique_ptr<Preconditioner> finest_level(const FineMatrix& matrix, FirstCoarsening& first,
                                             const MultigridSettings& settings, Precision precision) {
  CoarseSettings own = settings.coarse;
  if (!matrix.squared) own.precision = precision;
  Correction& coarse = first.correction(matrix, own);
  if (matrix.squared)
    return std::make_unique<Level>(normal_level(matrix, coarse, settings.smoother, first.bound(), precision),
                                   matrix.workspace);
  FineMatrix asymmetric = matrix;
  asymmetric.root.kind = SchurOperator{matrix.root.sites()};
  Level::Parts parts = schur_level(asymmetric, coarse, settings.smoother, precision);
  if (matrix.root.schur_form() == SchurForm::symmetric)
    return std::make_unique<SymmetricLevel>(matrix, std::move(parts));
  return std::make_unique<Level>(std::move(parts), matrix.workspace);
}

}  // namespace ql
