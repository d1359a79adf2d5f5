#include "solvers/eigen/vector_set.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

namespace ql {

SmallModes modes_of(const Eigen::MatrixXcd& upper) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd> modes(Eigen::MatrixXcd(upper.adjoint()));
  return {modes.eigenvalues(), modes.eigenvectors()};
}

void VectorSet::resize(int count) {
  while (size() > count) vectors_.pop_back();
  while (size() < count) vectors_.emplace_back(lattice(), shape());
}

Eigen::VectorXcd VectorSet::overlaps(FieldView v, int count) const {
  FusedBlas products;
  for (int i = 0; i < count; ++i) products.dot(vectors_[i], v);
  const Sums sums = products.run();
  Eigen::VectorXcd result(count);
  for (int i = 0; i < count; ++i) result[i] = sums(i, 0);
  return result;
}

void VectorSet::add_terms(FusedBlas& blas, FieldSpan v, const Eigen::VectorXcd& weights, int first) const {
  std::vector<FusedBlas::Term> terms{{1.0, v}};
  for (int i = 0; i < weights.size(); ++i) terms.emplace_back(weights[i], vectors_[first + i]);
  blas.set(v, terms);
}

void VectorSet::add_to(FieldSpan v, const Eigen::VectorXcd& weights) const {
  FusedBlas sum;
  add_terms(sum, v, weights, 0);
  sum.run();
}

Eigen::VectorXcd VectorSet::orthonormalise(int i, Noise noise) {
  const FieldSpan v = vectors_[i];
  Eigen::VectorXcd had = Eigen::VectorXcd::Zero(i);
  bool replaced = false;
  for (int pass = 0;; ++pass) {
    const Eigen::VectorXcd along = overlaps(v, i + 1);
    const double before = along[i].real();
    if (!std::isfinite(before)) fail(Status::singular, "the matrix gives numbers that are not finite");
    FusedBlas subtract;
    add_terms(subtract, v, -along.head(i), 0);
    const double after = subtract.dot(v, v).run().real(0)[0];
    if (!replaced) had += along.head(i);
    // If a pass removes little of the vector, its remaining overlap with the others is only rounding error.
    if (after > before / 2) {
      FusedBlas().set(v, {{1 / std::sqrt(after), v}}).run();
      return had;
    }
    if (pass % 3 < 2) continue;
    ensure(pass < 30, "there are no more vectors than dimensions");
    // Callers number their own noise up from zero, so this noise is numbered down from the top.
    noise(v, ~replacements_++);
    replaced = true;
  }
}

void VectorSet::orthonormalise_all() {
  for (int i = 0; i < size(); ++i) orthonormalise(i);
}

void VectorSet::rotate(const Eigen::MatrixXcd& rotation) {
  // The rotation is a product of Householder reflections, and each needs only one spare field.
  Eigen::MatrixXcd rest = rotation;
  FusedBlas reflect;
  for (int k = 0; k < rest.cols(); ++k) {
    auto corner = rest.bottomRightCorner(rest.rows() - k, rest.cols() - k);
    Eigen::VectorXcd normal = corner.col(0);
    normal[0] += std::polar(normal.norm(), std::arg(normal[0]));
    normal.normalize();
    for (auto column : corner.colwise()) column -= 2.0 * normal.dot(column) * normal;
    add_terms(reflect.set(spare_, {}), spare_, normal, k);
    for (int i = 0; i < normal.size(); ++i)
      reflect.set(vectors_[k + i], {{1.0, vectors_[k + i]}, {-2.0 * std::conj(normal[i]), spare_}});
    // Up to eight reflections share one pass over memory.
    if (k % 8 < 7 && k + 1 < rest.cols()) continue;
    reflect.run();
    reflect.clear();
  }
}

Eigen::VectorXd VectorSet::rayleigh_ritz(LinearMap matrix) {
  Eigen::MatrixXcd upper = Eigen::MatrixXcd::Zero(size(), size());
  for (int j = 0; j < size(); ++j) {
    matrix(spare_, vectors_[j], {});
    upper.col(j).head(j + 1) = overlaps(spare_, j + 1);
  }
  const SmallModes modes = modes_of(upper);
  rotate(modes.vectors);
  return modes.values;
}

}  // namespace ql
