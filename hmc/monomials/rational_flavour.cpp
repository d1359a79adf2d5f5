// One flavour by a rational approximation. The action is phi^dagger R(Q^2) phi, where Q = gamma5 S, S is the
// Schur operator, and R approximates the inverse square root to the monomial's tolerance.
#include <algorithm>
#include <cmath>
#include <utility>

#include "hmc/monomials/monomial.hpp"
#include "hmc/rational/zolotarev.hpp"
#include "solvers/eigen/spectrum.hpp"

namespace ql {
namespace {

std::vector<double> square_roots(std::vector<double> numbers) {
  for (double& number : numbers) number = std::sqrt(number);
  return numbers;
}

class RationalFlavour final : public Monomial {
 public:
  RationalFlavour(Sea& sea, const Quarks& quarks, const MonomialSolves& solves)
      : sea_(sea),
        solver_(sea, solves),
        matrix_(pseudofermion_matrix(sea.operator_for(quarks))),
        phi_(matrix_.dirac.lattice(), matrix_.dirac.shape(Precision::f64, Sites::odd, 1)) {}

  /// Up to its scale, R^-1 is the squared modulus of the product of (Q + i nu) / (Q + i mu), where mu^2 runs
  /// over the `zeros` of R and nu^2 over its `poles`. In partial fractions, that product is 1 + the sum of
  /// r (iQ + mu) / (Q^2 + mu^2).
  double refresh(TrajectoryNoise& noise) override {
    Spectrum range = spectrum();
    if (const std::optional<Spectrum> reached = std::exchange(outrun_by_, std::nullopt))
      range = {std::min(range.lowest, reached->lowest), std::max(range.bound, reached->bound)};
    root_ = covering(range);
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
    scale_chiralities(phi_, {0, 1}, {0, -1});
    const double norm = 1 / std::sqrt(root_.scale);
    FusedBlas().set(phi_, {{norm, phi_}, {norm, eta}}).run();
    return action;
  }

  double action() override {
    if (const Spectrum now = spectrum(); now.lowest < 2 * root_.least || now.bound > root_.most) {
      outrun_by_ = now;
      root_ = covering(now);
    }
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
  struct Spectrum {
    double lowest, bound;
  };

  /// The start vector is fixed, so that the estimate depends on the links alone.
  Spectrum spectrum() {
    const auto start = sea_.borrow(phi_.shape());
    fill_gaussian(start, 0, RandomUse::start_vector);
    const FineMatrix square{matrix_, true, sea_.solver().workspace()};
    SpectrumEstimate estimate(square, start, square.workspace);
    return {estimate.lowest(), estimate.bound()};
  }

  /// An approximation with room for the spectrum to move. Each factor of two in the range costs about one pole.
  InverseRoot covering(const Spectrum& now) const {
    return {now.lowest / 32, 2 * now.bound, solver_.tolerance()};
  }

  Sea& sea_;
  MonomialSolver solver_;
  LinearOperator matrix_;
  Field phi_;
  InverseRoot root_{1, 1, 1};
  std::optional<Spectrum> outrun_by_;
};

}  // namespace

MonomialFactory rational_flavour(const Quarks& quarks, const MonomialSolves& solves) {
  return [=](Sea& sea) { return std::make_unique<RationalFlavour>(sea, quarks, solves); };
}

}  // namespace ql
