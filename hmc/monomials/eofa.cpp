// The exact one-flavour algorithm (EOFA) of Chen and Chiu, in terms of the quarks' propagator G.
//
// Raising the mass of one chirality by d multiplies det M by det N, where N = 1 + d P G P and P projects on
// that chirality. N is Hermitian, with a spectrum from 1 to the ratio of the two masses. The action is
// therefore phi^dagger N phi for the upper chirality, plus the same term for the lower chirality with the upper
// one already heavy.
#include "hmc/monomials/monomial.hpp"
#include "hmc/rational/zolotarev.hpp"

namespace ql {
namespace {

class Eofa final : public Monomial {
 public:
  Eofa(Sea& sea, const Quarks& quarks, const MonomialSolves& solves)
      : sea_(sea),
        solver_(sea, solves),
        dirac_(sea.operator_for(quarks)),
        walls_(*dirac_.wall_parts()),
        mass_(walls_.masses()[0]),
        gap_(1 - mass_),
        root_(1, 1 / mass_, solves.tolerance),
        shape_(dirac_.shape(Precision::f64, Sites::all, 1)),
        phi_(dirac_.lattice(), shape_.flat()) {}

  /// Sets phi = N^(-1/2) eta by a rational approximation. Each pole uses (N + pole)^-1 = g - g^2 d P G P, where
  /// g = 1 / (1 + pole) and the mass in G is raised by g d.
  double refresh(TrajectoryNoise& noise) override {
    const auto eta = sea_.borrow(phi_.shape());
    noise.fill(eta);
    FusedBlas().set(phi_, {{root_(1), eta}}).run();
    const std::vector<double> residues = root_.residues();
    for (int chirality = 0; chirality < 2; ++chirality)
      for (std::size_t l = 0; l < residues.size(); ++l) {
        const double g = 1 / (1 + root_.poles[l]);
        const auto quarks = propagated(chirality, g * gap_, eta);
        FusedBlas().set(phi_, {{1.0, phi_}, {-residues[l] * g * g * gap_, quarks}}).run();
      }
    return norm2(eta)[0];
  }

  double action() override {
    double sum = norm2(phi_)[0];
    for (int chirality = 0; chirality < 2; ++chirality) {
      const auto quarks = propagated(chirality, 0, phi_);
      sum += gap_ * FusedBlas().dot(phi_, quarks).run().real(0)[0];
    }
    return sum;
  }

  void add_force(QuarkForce& force) override {
    for (int chirality = 0; chirality < 2; ++chirality) {
      const ChangedMasses changed(walls_, masses_for(chirality, 0));
      const auto q = projected(chirality, phi_);
      walls_.add_propagator_force(force, chirality == 0 ? gap_ : -gap_, q,
                                  solution(q, MonomialSolver::For::force));
    }
  }

 private:
  /// The masses in G for one chirality's factor. The lower chirality's factor has the upper one already heavy.
  WallParts::Masses masses_for(int chirality, double raised_by) const {
    WallParts::Masses masses{mass_ + gap_, mass_};
    masses[chirality] = mass_ + raised_by;
    return masses;
  }

  static void project(int chirality, FieldSpan quarks) { scale_chiralities(quarks, 1 - chirality, chirality); }

  Workspace::Loan projected(int chirality, FieldView quarks) {
    auto half = sea_.borrow(quarks.shape());
    copy(half, quarks);
    project(chirality, half);
    return half;
  }

  Workspace::Loan solution(FieldView quarks, MonomialSolver::For purpose) {
    const auto b = sea_.borrow(shape_);
    auto x = sea_.borrow(shape_);
    walls_.wall_source(b, quarks);
    solver_.solve({dirac_, FullOperator{}}, x, b, purpose);
    return x;
  }

  /// Returns P G P source, with the mass of this chirality raised by `raised_by`.
  Workspace::Loan propagated(int chirality, double raised_by, FieldView source) {
    const ChangedMasses changed(walls_, masses_for(chirality, raised_by));
    auto quarks = projected(chirality, source);
    walls_.wall_quarks(quarks, solution(quarks, MonomialSolver::For::action));
    project(chirality, quarks);
    return quarks;
  }

  Sea& sea_;
  MonomialSolver solver_;
  DiracOperator& dirac_;
  WallParts& walls_;
  double mass_, gap_;
  InverseRoot root_;
  FieldShape shape_;
  /// The pseudofermions of both chiralities, in one spinor.
  Field phi_;
};

}  // namespace

MonomialFactory eofa_flavour(const Quarks& quarks, const MonomialSolves& solves) {
  return [=](Sea& sea) { return std::make_unique<Eofa>(sea, quarks, solves); };
}

}  // namespace ql
