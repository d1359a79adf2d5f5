// Staggered flavours by a rational approximation. With M = m + K, the matrix A = m^2 + K^dagger K on one parity
// has four tastes, so n flavours have the weight det A^(n/4). If Y is A, or its ratio to the A of a heavier
// quark, the action is phi^dagger Y^(-n/4) phi.
//
// The fits cover all of the spectrum that any links can have, so it never needs to be measured.
#include "hmc/monomials/monomial.hpp"
#include "hmc/rational/remez.hpp"

namespace ql {
namespace {

class RootedStaggered final : public Monomial {
 public:
  RootedStaggered(Sea& sea, const Quarks& quarks, const std::optional<Quarks>& heavy, int flavours,
                  const MonomialSolves& solves)
      : sea_(sea),
        solves_(solves),
        dirac_(sea.operator_for(quarks.with("mass", 0))),
        phi_(dirac_.lattice(), dirac_.shape(Precision::f64, Sites::odd, 1)) {
    const auto mass_squared = [&](const Quarks& of) {
      return std::norm(sea.operator_for(of).skew_parts()->diagonal());
    };
    const double light = mass_squared(quarks);
    const double most = std::norm(dirac_.skew_parts()->skew_bound());
    const auto fit = [&](double power, double accuracy) {
      if (!heavy) return power_fit(power, light, light + most, accuracy).of_sum(light);
      return power_fit(power, light / mass_squared(*heavy), 1, accuracy).of_ratio(light, mass_squared(*heavy));
    };
    heat_bath_ = fit(flavours / 8.0, solves.tolerance);
    action_ = fit(-flavours / 4.0, solves.tolerance);
    force_ = fit(-flavours / 4.0, solves.force_tolerance);
  }

  double refresh(TrajectoryNoise& noise) override {
    const auto eta = sea_.borrow(phi_.shape());
    noise.fill(eta);
    copy(phi_, apply(heat_bath_, eta));
    return norm2(eta)[0];
  }

  double action() override {
    const auto image = apply(action_, phi_);
    return FusedBlas().dot(phi_, image).run().real(0)[0];
  }

  void add_force(QuarkForce& force) override {
    const auto solutions =
        MonomialSolver(sea_, solves_).solve_shifts(matrix(), force_.poles, phi_, MonomialSolver::For::force);
    std::vector<double> weights = force_.residues();
    for (double& weight : weights) weight *= -2;
    SkewParts& skew = *dirac_.skew_parts();
    // Batches of one size let all monomials share their fields.
    constexpr int batch = 4;
    const auto x = sea_.borrow(phi_.shape().with_sources(batch));
    const auto y = sea_.borrow(x.shape().on(Sites::even));
    weights.resize(weights.size() + batch);
    for (int first = 0; first < std::ssize(solutions); first += batch) {
      for (int i = 0; i < batch; ++i)
        copy_sources(x, i, solutions[std::min<std::size_t>(first + i, solutions.size() - 1)], 0, 1);
      skew.skew(y, x, 1, {});
      skew.add_skew_force(force, std::span(weights).subspan(first, batch), y, x);
    }
  }

 private:
  LinearOperator matrix() const { return pseudofermion_matrix(dirac_); }
  Workspace::Loan apply(const RationalFunction& function, FieldView b) {
    return apply_fractions(sea_, solves_, matrix(), function.scale, function.residues(), function.poles, b);
  }

  Sea& sea_;
  MonomialSolves solves_;
  /// The operator without a mass. The three functions take its K^dagger K.
  DiracOperator& dirac_;
  Field phi_;
  RationalFunction heat_bath_, action_, force_;
};

}  // namespace

MonomialFactory rooted_staggered(const Quarks& quarks, const std::optional<Quarks>& heavy, int flavours,
                                 const MonomialSolves& solves) {
  return [=](Sea& sea) { return std::make_unique<RootedStaggered>(sea, quarks, heavy, flavours, solves); };
}

}  // namespace ql
