#include "solvers/eigen/deflation.hpp"

namespace ql {

Deflation::Deflation(VectorSet vectors, const FineMatrix& matrix) : vectors_(std::move(vectors)) {
  vectors_.orthonormalise_all();
  fit(matrix);
}

double Deflation::signature(const FineMatrix& matrix) const {
  const auto w = matrix.workspace.borrow(vectors_.shape());
  return matrix.root.apply(w, vectors_[0], {.then = FusedBlas().dot(w, w)}).real(0)[0];
}

void Deflation::fit(const FineMatrix& matrix) {
  values_ = vectors_.rayleigh_ritz(matrix);
  signature_ = signature(matrix);
}

void Deflation::improve(const Problem& problem, Workspace& workspace) const {
  auto r = workspace.borrow(problem.x.shape());
  compute_residual(problem, r, workspace);
  if (!problem.shift) {
    auto normal = workspace.borrow(r.shape());
    problem.matrix.adjoint().apply(normal, r);
    r = std::move(normal);
  }
  const auto one = workspace.borrow(vectors_.shape());
  for (int source = 0; source < r.shape().sources; ++source) {
    copy_sources(one, 0, r, source, 1);
    Eigen::VectorXcd weights = vectors_.overlaps(one, vectors_.size());
    for (int i = 0; i < vectors_.size(); ++i) {
      const double value = values_[i] + problem.shift.value_or(0);
      weights[i] = value > 0 ? weights[i] / value : 0;
    }
    copy_sources(one, 0, problem.x, source, 1);
    vectors_.add_to(one, weights);
    copy_sources(problem.x, source, one, 0, 1);
  }
}

}  // namespace ql
