// The action is |S^-dagger V^dagger phi|^2, where V is the heavier operator or else 1.
#include "hmc/monomials/monomial.hpp"

namespace ql {
namespace {

class TwoFlavours final : public Term {
 public:
  TwoFlavours(Sea& sea, const QuarkParameters& light, const std::optional<QuarkParameters>& heavy)
      : sea_(sea),
        light_(light),
        heavy_(heavy),
        phi_(sea.at(light).lattice(), sea.at(light).shape(Precision::f64, Sites::odd, 1)) {}

  double refresh(TrajectoryNoise& noise) override {
    const auto eta = sea_.borrow(phi_.shape());
    noise.fill(eta);
    const double action = norm2(eta)[0];
    sea_.schur(light_).adjoint().apply(phi_, eta);
    if (heavy_) {
      copy(eta, phi_);
      sea_.solve(sea_.schur(*heavy_).adjoint(), phi_, eta, Sea::For::action);
    }
    return action;
  }

  double action() override {
    const auto b = source();
    const auto y = sea_.borrow(phi_.shape());
    sea_.solve(sea_.schur(light_).adjoint(), y, b, Sea::For::action);
    return norm2(y)[0];
  }

  void add_force(QuarkForce& force) override {
    const auto b = source();
    const auto x = sea_.borrow(phi_.shape());
    const auto y = sea_.borrow(phi_.shape());
    const LinearOperator light = sea_.schur(light_);
    sea_.solve_square(light, x, y, b, Sea::For::force);
    force.add(-2, y, light, x);
    if (heavy_) force.add(2, phi_, sea_.schur(*heavy_), x);
  }

 private:
  /// V^dagger phi
  Workspace::Loan source() {
    auto b = sea_.borrow(phi_.shape());
    if (heavy_) {
      sea_.schur(*heavy_).adjoint().apply(b, phi_);
    } else {
      copy(b, phi_);
    }
    return b;
  }

  Sea& sea_;
  QuarkParameters light_;
  std::optional<QuarkParameters> heavy_;
  Field phi_;
};

}  // namespace

std::unique_ptr<Term> two_flavours(Sea& sea, const QuarkParameters& light,
                                   const std::optional<QuarkParameters>& heavy) {
  return std::make_unique<TwoFlavours>(sea, light, heavy);
}

}  // namespace ql
