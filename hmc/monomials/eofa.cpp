// The exact one-flavour algorithm of Chen and Chiu, in terms of the quarks' propagator G.
//
// Raising the mass of one chirality by d multiplies det M by det N, where N = 1 + d P G P and P is its
// projector. N is Hermitian, with a spectrum from 1 to the ratio of the two masses. So the action is phi^dagger
// N phi for the upper chirality, plus the same for the lower once the upper is heavy.
#include "hmc/monomials/monomial.hpp"
#include "hmc/rational/zolotarev.hpp"

namespace ql {
namespace {

class ExactFlavour final : public Term {
 public:
  ExactFlavour(Sea& sea, const MobiusParameters& quarks)
      : sea_(sea),
        quarks_(quarks),
        gap_(1 - quarks.mass),
        root_(1, 1 / quarks.mass, sea.solves().tolerance),
        shape_(sea.at(quarks).shape(Precision::f64, Sites::all, 1)),
        phi_(sea.at(quarks).lattice(), shape_.flat()) {}

  /// (N + pole)^-1 = g - g^2 d P G P, with g = 1 / (1 + pole) and the mass in G raised by g d.
  double refresh(TrajectoryNoise& noise) override {
    const auto eta = sea_.borrow(phi_.shape());
    noise.fill(eta);
    Algebra().set(phi_, {{root_(1), eta}}).run();
    const std::vector<double> residues = root_.residues();
    for (int chirality = 0; chirality < 2; ++chirality)
      for (std::size_t l = 0; l < residues.size(); ++l) {
        const double g = 1 / (1 + root_.poles[l]);
        const auto quarks = propagated(chirality, g * gap_, eta);
        Algebra().set(phi_, {{1.0, phi_}, {-residues[l] * g * g * gap_, quarks}}).run();
      }
    return norm2(eta)[0];
  }

  double action() override {
    double sum = norm2(phi_)[0];
    for (int chirality = 0; chirality < 2; ++chirality) {
      const auto quarks = propagated(chirality, 0, phi_);
      sum += gap_ * Algebra().dot(phi_, quarks).run().real(0)[0];
    }
    return sum;
  }

  void add_force(QuarkForce& force) override {
    for (int chirality = 0; chirality < 2; ++chirality) {
      MobiusOperator& dirac = at(chirality, 0);
      const auto q = projected(chirality, phi_);
      dirac.add_propagator_force(force, chirality == 0 ? gap_ : -gap_, q, solution(dirac, q, Sea::For::force));
    }
  }

 private:
  MobiusOperator& at(int chirality, double raised_by) {
    MobiusParameters parameters = quarks_;
    parameters.extra_mass[0] = gap_;
    parameters.extra_mass[chirality] = raised_by;
    return dynamic_cast<MobiusOperator&>(sea_.at(parameters));
  }

  static void project(int chirality, FieldSpan quarks) { scale_chiralities(quarks, 1 - chirality, chirality); }

  Workspace::Loan projected(int chirality, FieldView quarks) {
    auto half = sea_.borrow(quarks.shape());
    copy(half, quarks);
    project(chirality, half);
    return half;
  }

  Workspace::Loan solution(MobiusOperator& dirac, FieldView quarks, Sea::For purpose) {
    const auto b = sea_.borrow(shape_);
    auto x = sea_.borrow(shape_);
    dirac.wall_source(b, quarks);
    sea_.solve({dirac, Sites::all, SchurForm::asymmetric, Dagger::no}, x, b, purpose);
    return x;
  }

  /// P G P source
  Workspace::Loan propagated(int chirality, double raised_by, FieldView source) {
    MobiusOperator& dirac = at(chirality, raised_by);
    auto quarks = projected(chirality, source);
    dirac.wall_quarks(quarks, solution(dirac, quarks, Sea::For::action));
    project(chirality, quarks);
    return quarks;
  }

  Sea& sea_;
  MobiusParameters quarks_;
  double gap_;
  InverseRoot root_;
  FieldShape shape_;
  /// Both chiralities.
  Field phi_;
};

}  // namespace

std::unique_ptr<Term> exact_flavour(Sea& sea, const MobiusParameters& quarks) {
  return std::make_unique<ExactFlavour>(sea, quarks);
}

}  // namespace ql
