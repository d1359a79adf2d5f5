#include "solvers/multigrid/schur_smoother.hpp"

#include "solvers/multigrid/level.hpp"

namespace ql {
namespace {

/// The symmetric Schur operator is the inverse of the diagonal term times the asymmetric one.
class ForSymmetricForm final : public Preconditioner {
 public:
  ForSymmetricForm(const FineMatrix& matrix, std::unique_ptr<Preconditioner> asymmetric)
      : matrix_(matrix), asymmetric_(std::move(asymmetric)) {}

  void apply(FieldSpan z, FieldView r) override {
    EvenOddParts& parts = matrix_.root.dirac.even_odd();
    if (matrix_.root.dagger == Dagger::yes) {
      asymmetric_->apply(z, r);
      return parts.diagonal_term(z, z, Dagger::yes);
    }
    const auto weighted = matrix_.workspace.borrow(r.shape());
    parts.diagonal_term(weighted, r, Dagger::no);
    asymmetric_->apply(z, weighted);
  }

 private:
  FineMatrix matrix_;
  std::unique_ptr<Preconditioner> asymmetric_;
};

class SmootherAlone final : public Preconditioner {
 public:
  SmootherAlone(const FineMatrix& matrix, const SmootherSettings& smoother, Precision precision)
      : matrix_(matrix), smoother_(smoother), precision_(precision) {}

  void apply(FieldSpan z, FieldView r) override {
    matrix_.on_copies(precision_, z, r,
                      [&](FieldSpan u, FieldSpan b) {
                        zero(u);
                        smooth_schur(matrix_, smoother_, u, b);
                      },
                      {});
  }

 private:
  FineMatrix matrix_;
  SmootherSettings smoother_;
  Precision precision_;
};

}  // namespace

void smooth_schur(const FineMatrix& matrix, const SmootherSettings& smoother, FieldSpan u, FieldSpan b) {
  const LinearOperator& schur = matrix.root;
  if (smoother.method == SmootherMethod::minimal_residual)
    return minimal_residual(matrix, smoother.steps, u, b, matrix.workspace);
  MultigridParts& parts = *schur.dirac.multigrid_parts();
  schur.dirac.even_odd().diagonal_inverse(b, b, schur.dagger);
  if (smoother.method == SmootherMethod::sap) {
    parts.relax_in_blocks(u, b, schur.dagger, smoother.sap);
  } else {
    for (int step = 0; step < smoother.steps; ++step) parts.relax(u, b, schur.dagger);
  }
  schur.count(u, smoother.steps);
}

FineMatrix in_asymmetric_form(FineMatrix matrix) {
  matrix.root.kind = SchurOperator{matrix.root.sites()};
  return matrix;
}

std::unique_ptr<Preconditioner> for_either_form(const FineMatrix& matrix,
                                                std::unique_ptr<Preconditioner> asymmetric) {
  if (matrix.root.schur_form() != SchurForm::symmetric) return asymmetric;
  return std::make_unique<ForSymmetricForm>(matrix, std::move(asymmetric));
}

std::unique_ptr<Preconditioner> sap_preconditioner(const FineMatrix& matrix, const SapSettings& sap,
                                                   Precision precision) {
  return for_either_form(
      matrix, std::make_unique<SmootherAlone>(
                  in_asymmetric_form(matrix),
                  SmootherSettings{SmootherMethod::sap, sap.cycles * sap.sweeps, 0, sap}, precision));
}

void require_sap(DiracOperator& dirac) {
  const Lattice& lattice = dirac.lattice();
  if (dirac.multigrid_parts() == nullptr)
    fail(Status::unsupported, "method=sap needs Wilson-type quarks that hop only to their nearest neighbours");
  if (lattice.settings().reproducible)
    fail(Status::unsupported, "method=sap cannot be reproducible=on, since its blocks depend on the ranks");
}

}  // namespace ql
