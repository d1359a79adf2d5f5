// Reweighting factors and signs, against the determinants of dense matrices.
#include "hmc/reweighting.hpp"

#include <Eigen/Eigenvalues>

#include "lattice/layout/application_spinors.hpp"
#include "measure/statistics.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"

using namespace ql;
using namespace ql::test;

namespace reweighting_test {
namespace {

Eigen::MatrixXcd dense_schur(Sea& sea, const Quarks& quarks) {
  const LinearOperator schur = pseudofermion_matrix(sea.operator_for(quarks));
  const auto unit = sea.borrow(schur.dirac.shape(Precision::f64, Sites::odd, 1));
  const auto image = sea.borrow(unit.shape());
  const auto size = static_cast<Eigen::Index>(plain_size(unit));
  Eigen::MatrixXcd matrix = Eigen::MatrixXcd::Identity(size, size);
  for (auto column : matrix.colwise()) {
    import_plain(unit, column.data());
    schur.apply(image, unit);
    export_plain(image, column.data());
  }
  return matrix;
}

std::shared_ptr<GaugeField> formula_field(Lattice& lattice) {
  const auto gauge = std::make_shared<GaugeField>(lattice);
  gauge->import_links(imported_links(lattice, formula_links(lattice.geometry().global)));
  return gauge;
}

}  // namespace

TEST_CASE("each reweighting factor has the mean of its determinant", "[hmc]") {
  const std::string sea_quarks = GENERATE("regulator=0.2 regulator_form=1", "regulator=0.7",
                                          "strange_kappa=0.13 strange_range=3,7 strange_poles=1");
  CAPTURE(sea_quarks);
  const Flavours flavours = flavours_with("action=clover kappa=0.13 csw=1.3 | tolerance=1e-6 " + sea_quarks);
  Lattice lattice({2, 2, 2, 2}, lattice_with("threads=1"));
  Sea sea(formula_field(lattice));
  const Eigen::MatrixXcd schur =
      dense_schur(sea, flavours.regulator ? flavours.regulator->physical : flavours.pair.front());
  const double mu2 = std::norm(0.26 * flavours.pair.front().options().real("mu_odd"));
  const InverseRoot root = InverseRoot::with_poles(std::norm(0.26 * 3), std::norm(0.26 * 7), 1);
  double exact = 1;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd> modes(schur.adjoint() * schur, Eigen::EigenvaluesOnly);
  for (const double x : modes.eigenvalues())
    exact *= !flavours.regulator ? std::sqrt(x) * root(x)
                                 : x / (x + mu2) * (flavours.regulator->wider ? (x + 2 * mu2) / (x + mu2) : 1);

  const std::vector<SeaMeasurement> factors = reweighting_factors(flavours, 2);
  REQUIRE(factors.size() == 1);
  std::vector<double> samples;
  for (int draw = 0; draw < 30; ++draw) {
    TrajectoryNoise noise(7, draw);
    samples.push_back(factors[0].measure(sea, noise));
  }
  const Estimate found = estimate_independent(samples);
  CAPTURE(exact, found.mean, found.error);
  CHECK(std::abs(exact - 1) > 10 * found.error);
  CHECK(std::abs(found.mean - exact) < 3.5 * found.error);
}

TEST_CASE("the sign of a single flavour's determinant changes where a real eigenvalue crosses zero", "[hmc]") {
  Lattice lattice({2, 2, 2, 4}, lattice_with("threads=1"));
  const auto links = std::make_shared<GaugeField>(lattice);
  Sea sea(links);
  std::vector<int> signs;
  for (const int seed : {1, 2, 3}) {
    links->set_random(seed);
    for (const double mass : {-1.0, -2.0, -2.1, -2.2, -2.3}) {
      CAPTURE(seed, mass);
      const Quarks quarks(Options(options::dirac(), fmt::format("action=wilson mass={}", mass)));
      TrajectoryNoise unused(1, 0);
      signs.push_back((dense_schur(sea, quarks) / 2).determinant().real() > 0 ? 1 : -1);
      CHECK(sign_of_determinant(quarks, {}).measure(sea, unused) == signs.back());
    }
  }
  CHECK(std::ranges::count(signs, -1) > 0);
}

}  // namespace reweighting_test
