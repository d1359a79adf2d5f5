#include "lattice/layout/spin_basis.hpp"

#include <cmath>

#include "base/error.hpp"
#include "lattice/blas/fused_blas.hpp"

namespace ql {
namespace {

constexpr int n = abi::spins;

template <class Entry>
SpinMatrix matrix_of(const Entry& entry) {
  SpinMatrix a;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) a[i][j] = entry(i, j);
  return a;
}

SpinMatrix operator*(const SpinMatrix& a, const SpinMatrix& b) {
  return matrix_of([&](int i, int j) {
    return a[i][0] * b[0][j] + a[i][1] * b[1][j] + a[i][2] * b[2][j] + a[i][3] * b[3][j];
  });
}
SpinMatrix operator*(double factor, const SpinMatrix& a) {
  return matrix_of([&](int i, int j) { return factor * a[i][j]; });
}
SpinMatrix operator+(const SpinMatrix& a, const SpinMatrix& b) {
  return matrix_of([&](int i, int j) { return a[i][j] + b[i][j]; });
}

double norm2(const SpinMatrix& a) {
  double sum = 0;
  for (const auto& row : a)
    for (const Complex entry : row) sum += std::norm(entry);
  return sum;
}

bool agree(const SpinMatrix& a, const SpinMatrix& b) { return norm2(a + -1 * b) < 1e-24; }

void require_euclidean(const Gammas& gammas) {
  for (int mu = 0; mu < axes; ++mu) {
    const SpinMatrix& g = gammas[mu];
    if (!agree(g, adjoint(g)) || !agree(g * g, spin_identity))
      refuse("the gamma matrix of {} is not Hermitian with the square 1, to 1e-12", axis_names[mu]);
    for (int nu = 0; nu < mu; ++nu)
      if (!agree(g * gammas[nu], -1 * (gammas[nu] * g)))
        refuse("the gamma matrices of {} and {} do not anticommute", axis_names[nu], axis_names[mu]);
  }
}

}  // namespace

SpinMatrix adjoint(const SpinMatrix& a) {
  return matrix_of([&](int i, int j) { return std::conj(a[j][i]); });
}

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
    const SpinMatrix upper = matrix_of([&](int row, int column) -> Complex {
      if (sign == 0) return row != column ? 0 : row < 2 ? 0.5 : -0.5;
      return row < 2 && column >= 2 ? sign * blocks[mu][row][column - 2] : 0;
    });
    gammas[mu] = upper + adjoint(upper);
  }
  return gammas;
}

SpinMatrix change_of_basis(const Gammas& theirs, Projector projector) {
  require_euclidean(theirs);
  const Gammas ours = gammas_of(NamedBasis::degrand_rossi);
  const double sign = projector == Projector::minus ? 1 : -1;
  // For any matrix F, the sum of ours_A F theirs_A^-1 over all 16 products A of gamma matrices is S times a
  // number. That number is large for some F whose only nonzero entry is in the first row.
  SpinMatrix best{};
  for (int column = 0; column < n; ++column) {
    SpinMatrix sum{};
    sum[0][column] = 1;
    for (int mu = 0; mu < axes; ++mu) sum = sum + sign * (ours[mu] * sum * theirs[mu]);
    if (norm2(sum) > 1.01 * norm2(best)) best = sum;
  }
  return std::sqrt(n / norm2(best)) * best;
}

}  // namespace ql
