#include "solvers/eigen/determinant_sign.hpp"

#include <Eigen/Eigenvalues>

#include "solvers/eigen/vector_set.hpp"

namespace ql {
namespace {

/// Counts the Ritz values with a negative real part. Returns nothing if the residual of any Ritz pair leaves it
/// open on which side its eigenvalue lies, although it seems to be on the left.
std::optional<int> negative_ritz_values(const Eigen::MatrixXcd& hessenberg, int steps) {
  const Eigen::ComplexEigenSolver<Eigen::MatrixXcd> ritz(hessenberg.topLeftCorner(steps, steps));
  // The matrix is not normal, so an eigenvalue can be wrong by much more than the residual.
  constexpr double margin = 30;
  int count = 0;
  for (int i = 0; i < steps; ++i) {
    const double real = ritz.eigenvalues()[i].real();
    if (real >= 0) continue;
    if (margin * std::abs(hessenberg(steps, steps - 1) * ritz.eigenvectors()(steps - 1, i)) > -real) return {};
    ++count;
  }
  return count;
}

}  // namespace

std::optional<int> determinant_sign(FunctionRef<void(FieldSpan x, FieldView b)> inverse, Lattice& lattice,
                                    const FieldShape& shape) {
  constexpr int interval = 12;
  const auto most = static_cast<int>(std::min<std::int64_t>(8 * interval, dimension_of(lattice, shape) - 1));
  VectorSet basis(lattice, shape);
  basis.resize(1);
  start_noise(basis[0], 0);
  basis.orthonormalise(0);
  const Field image(lattice, shape);
  Eigen::MatrixXcd hessenberg = Eigen::MatrixXcd::Zero(most + 1, most);
  std::optional<int> earlier;
  for (int steps = 1; steps <= most; ++steps) {
    inverse(image, basis[steps - 1]);
    basis.resize(steps + 1);
    copy(basis[steps], image);
    basis.orthonormalise(steps);
    hessenberg.col(steps - 1).head(steps + 1) = basis.overlaps(image, steps + 1);
    if (steps % interval != 0) continue;
    const std::optional<int> count = negative_ritz_values(hessenberg, steps);
    if (count && count == earlier) return *count % 2 == 0 ? 1 : -1;
    earlier = count;
  }
  return {};
}

}  // namespace ql
