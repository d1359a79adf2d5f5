#include "lattice/layout/spin_basis.hpp"

#include <Eigen/Core>
#include <cmath>

#include "base/error.hpp"
#include "lattice/blas/fused_blas.hpp"

namespace ql {
namespace {

constexpr int n = abi::spins;

Eigen::Matrix4cd to_eigen(const SpinMatrix& a) {
  return Eigen::Matrix4cd::NullaryExpr([&](Eigen::Index i, Eigen::Index j) { return a[i][j]; });
}

SpinMatrix from_eigen(const Eigen::Matrix4cd& a) {
  SpinMatrix result;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) result[i][j] = a(i, j);
  return result;
}

bool agree(const Eigen::Matrix4cd& a, const Eigen::Matrix4cd& b) { return (a - b).squaredNorm() < 1e-24; }

void require_euclidean(const Gammas& gammas) {
  for (int mu = 0; mu < axes; ++mu) {
    const Eigen::Matrix4cd g = to_eigen(gammas[mu]);
    if (!agree(g, g.adjoint()) || !agree(g * g, Eigen::Matrix4cd::Identity()))
      refuse("the gamma matrix of {} is not Hermitian with the square 1, to 1e-12", axis_names[mu]);
    for (int nu = 0; nu < mu; ++nu)
      if (!agree(g * to_eigen(gammas[nu]), -to_eigen(gammas[nu]) * g))
        refuse("the gamma matrices of {} and {} do not anticommute", axis_names[nu], axis_names[mu]);
  }
}

}  // namespace

SpinMatrix adjoint(const SpinMatrix& a) { return from_eigen(to_eigen(a).adjoint()); }

Gammas gammas_of(NamedBasis basis) {
  // The upper right block of gamma_k is a sign times i sigma_k, and that of gamma_t is a sign times 1. The sign
  // 0 stands for the matrix diag(1, 1, -1, -1).
  constexpr double signs[basis_names.size()][axes] = {
      {1, -1, 1, 1}, {-1, -1, -1, -1}, {1, 1, 1, 0}, {-1, -1, -1, 0}, {-1, -1, -1, 1}};
  constexpr Complex i{0, 1};
  constexpr Complex blocks[axes][2][2] = {
      {{0, i}, {i, 0}}, {{0, 1}, {-1, 0}}, {{i, 0}, {0, -i}}, {{1, 0}, {0, 1}}};
  Gammas gammas;
  for (int mu = 0; mu < axes; ++mu) {
    const double sign = signs[static_cast<int>(basis)][mu];
    const auto upper = Eigen::Matrix4cd::NullaryExpr([&](Eigen::Index row, Eigen::Index column) -> Complex {
      if (sign == 0) return row != column ? 0 : row < 2 ? 0.5 : -0.5;
      return row < 2 && column >= 2 ? sign * blocks[mu][row][column - 2] : 0;
    });
    gammas[mu] = from_eigen(upper + upper.adjoint());
  }
  return gammas;
}

SpinMatrix change_of_basis(const Gammas& theirs, Projector projector) {
  require_euclidean(theirs);
  const Gammas ours = gammas_of(NamedBasis::degrand_rossi);
  const double sign = projector == Projector::minus ? 1 : -1;
  // For any matrix F, the sum of ours_A F theirs_A^-1 over all 16 products A of gamma matrices is S times a
  // number. That number is large for some F whose only nonzero entry is in the first row.
  Eigen::Matrix4cd best = Eigen::Matrix4cd::Zero();
  for (int column = 0; column < n; ++column) {
    Eigen::Matrix4cd sum = Eigen::Matrix4cd::Zero();
    sum(0, column) = 1;
    for (int mu = 0; mu < axes; ++mu) sum += (sign * to_eigen(ours[mu]) * sum * to_eigen(theirs[mu])).eval();
    if (sum.squaredNorm() > 1.01 * best.squaredNorm()) best = sum;
  }
  return from_eigen(std::sqrt(n / best.squaredNorm()) * best);
}

}  // namespace ql
