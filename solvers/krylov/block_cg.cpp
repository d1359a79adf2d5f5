// Block CG in Dubrulle's form BlockCGrQ. The residuals are stored as q c, where q has orthonormal columns and c
// is a small matrix, so the sources may be linearly dependent. A search direction that is lost stays in the
// fields as a column of zeros.
#include <Eigen/Eigenvalues>
#include <cmath>

#include "lattice/blas/block_blas.hpp"
#include "solvers/krylov/krylov.hpp"
#include "solvers/krylov/linear_map.hpp"
#include "solvers/krylov/reliable_updates.hpp"

namespace ql {
namespace {

/// The factors of a Gram matrix. root^dagger root is that matrix without its negligible directions, and
/// root * inverse is the identity on the directions that remain.
struct Factors {
  SourceMatrix root, inverse;
  int rank = 0;
};

/// Unlike Cholesky's method, this works for linearly dependent columns. A matrix that is not finite gets rank
/// zero.
Factors factor(const SourceMatrix& gram, Precision precision) {
  const double negligible = precision == Precision::f64 ? 1e-12 : 1e-9;
  const Eigen::Index n = gram.rows();
  Factors factors{SourceMatrix::Zero(n, n), SourceMatrix::Zero(n, n)};
  if (!gram.allFinite()) return factors;
  const Eigen::VectorXd norms =
      gram.diagonal().real().unaryExpr([](double square) { return square > 0 ? std::sqrt(square) : 1; });
  const Eigen::VectorXd to_unit = norms.cwiseInverse();
  const Eigen::SelfAdjointEigenSolver<SourceMatrix> modes(to_unit.asDiagonal() * gram * to_unit.asDiagonal());
  for (Eigen::Index k = 0; k < n; ++k) {
    if (!(modes.eigenvalues()[k] > negligible * modes.eigenvalues()[n - 1])) continue;
    const double size = std::sqrt(modes.eigenvalues()[k]);
    factors.root.row(k) = size * modes.eigenvectors().col(k).adjoint() * norms.asDiagonal();
    factors.inverse.col(k) = to_unit.asDiagonal() * modes.eigenvectors().col(k) / size;
    ++factors.rank;
  }
  return factors;
}

/// Orthonormalises the columns of q, and returns the c for which the old q is the new q times c. The second
/// pass corrects the rounding error of the first.
SourceMatrix orthonormalise(FieldSpan q) {
  const Precision precision = q.shape().precision;
  const Factors first = factor(BlockBlas().gram(q, q), precision);
  const Factors second = factor(BlockBlas().set(q, {}, q, first.inverse).gram(q, q), precision);
  BlockBlas().set(q, {}, q, second.inverse).run();
  return second.root * first.root;
}

Reals column_squares(const SourceMatrix& matrix) {
  Reals squares(matrix.cols());
  for (Eigen::Index j = 0; j < matrix.cols(); ++j) squares[j] = matrix.col(j).squaredNorm();
  return squares;
}

}  // namespace

void block_cg(const Problem& problem, const Attempt& attempt, SolveState& state, Workspace& workspace) {
  const double shift = problem.shift.value_or(0);
  const FieldShape shape = problem.x.shape().in(attempt.precision);
  const int sources = shape.sources;
  const auto x = workspace.borrow(shape);
  const auto q = workspace.borrow(shape);
  const auto d = workspace.borrow(shape);
  const auto w = workspace.borrow(shape);
  const auto z = workspace.borrow(shape);
  ReliableUpdates reliable(problem, Equations::normal, attempt, state, workspace, x, q,
                           ReliableUpdates::Sources::coupled);
  if (!reliable.running()) return reliable.finish();

  Preconditioner* const preconditioner = attempt.preconditioner;
  const auto matrix = FineMatrix{problem.matrix, true, workspace}.by_source();
  const auto preconditioned = [&]() -> FieldView {
    if (preconditioner == nullptr) return q;
    preconditioner->apply(w, q);
    return w;
  };
  SourceMatrix c;
  // This is d^dagger q. It differs from the identity only after a reliable update, or with a preconditioner.
  SourceMatrix overlap;
  const auto start = [&] {
    if (preconditioner != nullptr) preconditioner->start(x, q);
    c = orthonormalise(q);
    copy(d, preconditioned());
    overlap = preconditioner != nullptr ? BlockBlas().gram(d, q) : SourceMatrix::Identity(sources, sources);
  };

  start();
  while (true) {
    FusedBlas add_shift;
    if (shift != 0) add_shift.set(z, {{1.0, z}, {shift, d}});
    // The Gram matrix of A d is half the work of d^dagger z, but A d is not kept if the matrix is applied to
    // one source at a time.
    const bool has_root = shift == 0 && !FineMatrix::is_faster_by_source(shape);
    if (has_root) {
      problem.matrix.apply(w, d);
      problem.matrix.adjoint().apply(z, w);
    } else {
      matrix(z, d, {.then = add_shift});
    }
    const Factors energy =
        factor(has_root ? BlockBlas().gram(w, w) : BlockBlas().gram(d, z), attempt.precision);
    const SourceMatrix inverse_energy = energy.inverse * energy.inverse.adjoint();
    const SourceMatrix alpha = inverse_energy * overlap;
    const Factors s = factor(BlockBlas().set(q, q, z, -alpha).gram(q, q), attempt.precision);
    for (int i = 0; i < sources && energy.rank == 0; ++i) reliable.report_breakdown(i);

    BlockBlas step;
    step.set(x, x, d, alpha * c);
    c = s.root * c;
    if (reliable.due_after_iteration(column_squares(c))) {
      step.run();
      const Reals rescale = reliable.update();
      if (!reliable.running()) return reliable.finish();
      if (reliable.must_restart(rescale)) {
        start();
        continue;
      }
      // The true residual has a coarse part, from rounding, which the preconditioner assumes to be absent.
      if (preconditioner != nullptr) preconditioner->start(x, q);
      c = orthonormalise(q);
    } else if (preconditioner == nullptr) {
      step.set(q, {}, q, s.inverse).set(d, q, d, s.root.adjoint()).run();
      overlap.setIdentity();
      continue;
    } else {
      step.set(q, {}, q, s.inverse).run();
    }
    // The new directions are made conjugate to the last ones explicitly, so an inexact preconditioner is
    // tolerated.
    const FieldView t = preconditioned();
    const SourceMatrix beta = -inverse_energy * BlockBlas().gram(z, t);
    overlap = BlockBlas().set(d, t, d, beta).gram(d, q);
  }
}

}  // namespace ql
