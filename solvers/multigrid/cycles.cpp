#include "solvers/multigrid/cycles.hpp"

#include "solvers/krylov/chebyshev.hpp"
#include "solvers/krylov/descent.hpp"

namespace ql {
namespace {

class Cycle : public Preconditioner {
 public:
  Cycle(const FineMatrix& matrix, CoarseLevel& level, const SmootherSettings& smoother, Precision precision)
      : matrix_(matrix), level_(level), smoother_(smoother), precision_(precision) {}

 protected:
  /// From u = 0. Leaves in r the residual of the rule's shifted system.
  void descend(const Descent::Rule& rule, FieldSpan u, FieldSpan r) const {
    zero(u);
    Descent descent(matrix_, rule, u, r, matrix_.workspace);
    for (int step = 0; step < smoother_.steps; ++step) descent.step(r);
    descent.settle();
  }

  FineMatrix matrix_;
  CoarseLevel& level_;
  SmootherSettings smoother_;
  Precision precision_;
};

/// It acts as a Hermitian matrix only on residuals with no coarse part. `start` leaves one, and CG keeps it so.
class Adef2 final : public Cycle {
 public:
  using Cycle::Cycle;

  void start(FieldSpan x, FieldSpan r) override {
    const auto e = matrix_.workspace.borrow(r.shape());
    const auto w = matrix_.workspace.borrow(r.shape());
    level_.correct(e, r, Result::overwritten);
    matrix_.by_source()(w, e, {.then = FusedBlas().set(x, {{1.0, x}, {1.0, e}}).set(r, {{1.0, r}, {-1.0, w}})});
  }

  void apply(FieldSpan z, FieldView r) override {
    const auto rest = matrix_.workspace.borrow(r.shape());
    matrix_.on_copies(precision_, z, r, [&](FieldSpan u, FieldSpan s) { smooth(u, s); }, rest);
    level_.correct(z, rest, Result::added);
  }

 private:
  void smooth(FieldSpan u, FieldSpan r) const {
    const double edge = smoother_.edge * level_.bound();
    if (smoother_.method == SmootherMethod::chebyshev)
      return chebyshev_inverse(matrix_, {edge, level_.bound()}, smoother_.steps, u, r, Residual::kept,
                               matrix_.workspace);
    // The shift keeps CG to the top of the spectrum.
    descend({Descent::Norm::energy, 1, edge}, u, r);
    FusedBlas().set(r, {{1.0, r}, {edge, u}}).run();
  }
};

class CorrectThenSmooth final : public Cycle {
 public:
  using Cycle::Cycle;

  void apply(FieldSpan z, FieldView r) override {
    const auto s = matrix_.workspace.borrow(r.shape());
    const auto e = matrix_.workspace.borrow(r.shape());
    correct(z, r, s);

    matrix_(s, z, {.then = FusedBlas().set(s, {{1.0, r}, {-1.0, s}})});
    matrix_.on_copies(precision_, e, s, [&](FieldSpan u, FieldSpan rest) {
      constexpr double relaxation = 0.85;
      descend({Descent::Norm::residual, 0, 0, relaxation}, u, rest);
    });
    FusedBlas().set(z, {{1.0, z}, {1.0, e}}).run();
  }

 private:
  /// The coarse level inverts the asymmetric Schur operator, which is the diagonal term times the symmetric
  /// one.
  void correct(FieldSpan z, FieldView r, FieldSpan spare) {
    const LinearOperator& schur = matrix_.root;
    const bool symmetric = schur.schur_form() == SchurForm::symmetric;
    const bool weighted = symmetric && schur.dagger == Dagger::no;
    if (weighted) schur.dirac.even_odd().diagonal_term(spare, r, Dagger::no);
    level_.correct(z, weighted ? spare : r, Result::overwritten);
    if (symmetric && !weighted) schur.dirac.even_odd().diagonal_term(z, z, Dagger::yes);
  }
};

}  // namespace

std::unique_ptr<Preconditioner> two_level_cycle(const FineMatrix& matrix, CoarseLevel& level,
                                                const SmootherSettings& smoother, Precision precision) {
  if (matrix.squared) return std::make_unique<Adef2>(matrix, level, smoother, precision);
  return std::make_unique<CorrectThenSmooth>(matrix, level, smoother, precision);
}

}  // namespace ql
