// Two degenerate flavours. The action is |S^-dagger V^dagger phi|^2, where S is their Schur operator. V is the
// Schur operator of the heavier quarks, or 1 if there are none.
#include "hmc/monomials/monomial.hpp"

namespace ql {
namespace {

class TwoFlavours final : public Monomial {
 public:
  TwoFlavours(Sea& sea, const Quarks& light, const std::optional<Quarks>& heavy, const MonomialSolves& solves)
      : sea_(sea),
        solver_(sea, solves),
        light_(pseudofermion_matrix(sea.operator_for(light))),
        phi_(light_.dirac.lattice(), light_.dirac.shape(Precision::f64, Sites::odd, 1)) {
    if (heavy) heavy_.emplace(pseudofermion_matrix(sea.operator_for(*heavy)));
  }

  double refresh(TrajectoryNoise& noise) override {
    const auto eta = sea_.borrow(phi_.shape());
    noise.fill(eta);
    const double action = norm2(eta)[0];
    light_.adjoint().apply(phi_, eta);
    if (heavy_) {
      copy(eta, phi_);
      solver_.solve(heavy_->adjoint(), phi_, eta, MonomialSolver::For::action);
    }
    return action;
  }

  double action() override {
    const auto b = source();
    const auto y = sea_.borrow(phi_.shape());
    solver_.solve(light_.adjoint(), y, b, MonomialSolver::For::action);
    return norm2(y)[0];
  }

  void add_force(QuarkForce& force) override {
    const auto b = source();
    const auto x = sea_.borrow(phi_.shape());
    const auto y = sea_.borrow(phi_.shape());
    solver_.solve_square(light_, x, y, b, MonomialSolver::For::force);
    force.add(-2, y, light_, x);
    if (heavy_) force.add(2, phi_, *heavy_, x);
  }

 private:
  /// V^dagger phi
  Workspace::Loan source() {
    auto b = sea_.borrow(phi_.shape());
    if (heavy_) {
      heavy_->adjoint().apply(b, phi_);
    } else {
      copy(b, phi_);
    }
    return b;
  }

  Sea& sea_;
  MonomialSolver solver_;
  LinearOperator light_;
  std::optional<LinearOperator> heavy_;
  Field phi_;
};

}  // namespace

MonomialFactory two_flavours(const Quarks& light, const std::optional<Quarks>& heavy,
                             const MonomialSolves& solves) {
  return [=](Sea& sea) { return std::make_unique<TwoFlavours>(sea, light, heavy, solves); };
}

}  // namespace ql
