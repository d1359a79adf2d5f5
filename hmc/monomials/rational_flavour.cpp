// One flavour by a rational approximation. The action is phi^dagger R(Q^2) phi, where Q = gamma5 S, S is the
// Schur operator, and R approximates the inverse square root to the monomial's tolerance unless the user has
// fixed it. For a doublet, Q is gamma5 tau1 S.
#include <algorithm>
#include <cmath>
#include <utility>

#include "hmc/monomials/monomial.hpp"

namespace ql {
namespace {

std::vector<double> square_roots(std::vector<double> numbers) {
  for (double& number : numbers) number = std::sqrt(number);
  return numbers;
}

class RationalFlavour final : public Monomial {
 public:
  RationalFlavour(Sea& sea, const Quarks& quarks, const MonomialSolves& solves,
                  const std::optional<FixedRational>& fixed)
      : sea_(sea),
        solver_(sea, solves),
        matrix_(pseudofermion_matrix(sea.operator_for(quarks))),
        phi_(matrix_.dirac.lattice(), matrix_.dirac.shape(Precision::f64, Sites::odd, 1)),
        is_fixed_(fixed.has_value()) {
    if (fixed) root_ = fixed->for_operator(matrix_.dirac);
  }

  /// Up to its scale, R^-1 is the squared modulus of the product of (Q + i nu) / (Q + i mu), where mu^2 runs
  /// over the `zeros` of R and nu^2 over its `poles`. In partial fractions, that product is 1 + the sum of
  /// r (iQ + mu) / (Q^2 + mu^2).
  double refresh(TrajectoryNoise& noise) override {
    if (!is_fixed_) choose_approximation();
    const auto eta = sea_.borrow(phi_.shape());
    noise.fill(eta);
    const double action = norm2(eta)[0];
    const auto solutions = solver_.solve_shifts(matrix_, root_.zeros, eta, MonomialSolver::For::action);
    const std::vector<double> mu = square_roots(root_.zeros);
    const std::vector<double> r = partial_fractions(square_roots(root_.poles), mu);
    const auto sum = sea_.borrow(phi_.shape());
    zero(sum);
    for (std::size_t l = 0; l < r.size(); ++l)
      FusedBlas()
          .set(sum, {{1.0, sum}, {r[l], solutions[l]}})
          .set(eta, {{1.0, eta}, {r[l] * mu[l], solutions[l]}})
          .run();
    matrix_.apply(phi_, sum);
    DiagonalParts& diagonal = *matrix_.dirac.diagonal_parts();
    if (diagonal.coefficients().flavour_mixing)
      diagonal.apply_piece(phi_, DiagonalParts::Piece::flavour_mixing, phi_, Dagger::no);
    scale_chiralities(phi_, {0, 1}, {0, -1});
    const double norm = 1 / std::sqrt(root_.scale);
    FusedBlas().set(phi_, {{norm, phi_}, {norm, eta}}).run();
    return action;
  }

  double action() override {
    if (!is_fixed_) check_approximation();
    const auto solutions = solver_.solve_shifts(matrix_, root_.poles, phi_, MonomialSolver::For::action);
    const std::vector<double> residues = root_.residues();
    double sum = root_.scale * norm2(phi_)[0];
    for (std::size_t l = 0; l < residues.size(); ++l)
      sum += residues[l] * FusedBlas().dot(phi_, solutions[l]).run().real(0)[0];
    return sum;
  }

  void add_force(QuarkForce& force) override {
    const auto solutions = solver_.solve_shifts(matrix_, root_.poles, phi_, MonomialSolver::For::force);
    const std::vector<double> residues = root_.residues();
    const auto y = sea_.borrow(phi_.shape());
    for (std::size_t l = 0; l < residues.size(); ++l) {
      matrix_.apply(y, solutions[l]);
      force.add(-2 * residues[l], y, matrix_, solutions[l]);
    }
  }

  bool is_outrun() const override { return outrun_by_.has_value(); }

 private:
  void choose_approximation() {
    SpectralRange range = spectral_range(sea_, matrix_);
    if (const std::optional<SpectralRange> reached = std::exchange(outrun_by_, std::nullopt))
      range = {std::min(range.lowest, reached->lowest), std::max(range.bound, reached->bound)};
    root_ = range.covered(solver_.tolerance());
  }

  void check_approximation() {
    const SpectralRange now = spectral_range(sea_, matrix_);
    if (now.lowest >= 2 * root_.least && now.bound <= root_.most) return;
    outrun_by_ = now;
    root_ = now.covered(solver_.tolerance());
  }

  Sea& sea_;
  MonomialSolver solver_;
  LinearOperator matrix_;
  Field phi_;
  bool is_fixed_;
  InverseRoot root_{1, 1, 1};
  std::optional<SpectralRange> outrun_by_;
};

}  // namespace

MonomialFactory rational_flavour(const Quarks& quarks, const MonomialSolves& solves,
                                 const std::optional<FixedRational>& fixed) {
  return [=](Sea& sea) { return std::make_unique<RationalFlavour>(sea, quarks, solves, fixed); };
}

}  // namespace ql
