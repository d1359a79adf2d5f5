#include <cmath>

#include "hmc/rational/zolotarev.hpp"
#include "lattice/layout/host_spinors.hpp"
#include "measure/statistics.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"

using namespace ql;
using namespace ql::test;

namespace force_test {
namespace {

constexpr Coord dims{4, 2, 2, 4};
/// A difference of step 1e-3 leaves about 1e-9.
constexpr double close = 1e-7;

/// The force of -ln |det M|, from one solve for each unit vector.
void add_exact_force(QuarkForce& force, Sea& sea, const QuarkParameters& quarks, double flavours) {
  const LinearOperator matrix{sea.at(quarks), Sites::all, SchurForm::asymmetric, Dagger::no};
  const auto unit = sea.borrow(matrix.dirac.shape(Precision::f64, Sites::all, 1));
  const auto x = sea.borrow(unit.shape());
  Array numbers(plain_size(unit));
  for (Complex& number : numbers) {
    number = 1;
    import_plain(unit, numbers.data());
    number = 0;
    sea.solve(matrix, x, unit, Sea::For::force);
    force.add(-flavours, unit, matrix, x);
  }
}

}  // namespace

TEST_CASE("the forces of the gauge actions and of the Jacobian match finite differences", "[hmc]") {
  const std::string options =
      "threads=2 backend=" + GENERATE(from_range(cpu_backend_names())) + GENERATE(" ", " partition=1,1,1,1");
  CAPTURE(options);
  Lattice lattice({2, 2, 4, 2}, lattice_with(options));
  CHECK(force_error(lattice, {.gauge = {5.7}}) < close);
  CHECK(force_error(lattice, {.gauge = {2.1, GaugeAction::iwasaki}}) < close);
  CHECK(force_error(lattice, {.gauge = {}, .transformation = {.steps = 1, .weight = most_masked_rho}}) < close);
  CHECK(force_error(lattice, {.gauge = {0.8, GaugeAction::dbw2},
                              .transformation = {.steps = 2, .weight = 0.1}}) < close);
}

TEST_CASE("the quarks' kernels give forces that match on every back end", "[hmc]") {
  const std::string options =
      "threads=2 partition=1,0,0,1 backend=" + GENERATE(from_range(cpu_backend_names()));
  CAPTURE(options);
  Lattice lattice({2, 2, 2, 4}, lattice_with(options));
  CHECK(force_error(lattice, {.gauge = {},
                              .smearing = {.steps = 1, .weight = 0.1},
                              .pair = {clover_quarks(0.08, 0.1)}}) < close);
  CHECK(force_error(lattice, {.gauge = {}, .single = mobius_quarks(0.7)}) < close);
}

TEST_CASE("every term's force matches, and its refresh gives its action", "[hmc]") {
  Lattice lattice(dims, lattice_with("threads=1"));
  WilsonParameters wilson = clover_quarks(0.12);
  wilson.csw = {};
  WilsonParameters anisotropic = clover_quarks(0.11);
  anisotropic.csw.spatial = 0.7;
  anisotropic.spatial_weight = 0.8;
  MobiusParameters shamir = mobius_quarks(0.1, 4);
  shamir.b = 1;
  shamir.c = 0;
  MobiusParameters reversed = mobius_quarks(0.1, 4);
  reversed.gamma5 = -1;
  for (const QuarkParameters& quarks : std::vector<QuarkParameters>{wilson, clover_quarks(0.12), anisotropic,
                                                                    mobius_quarks(0.1, 4), shamir, reversed}) {
    CAPTURE(quarks.index());
    CHECK(force_error(lattice, {.gauge = {}, .pair = {quarks}}) < close);
    CHECK(force_error(lattice, {.gauge = {}, .single = quarks}) < close);
  }
  CHECK(force_error(lattice, {.gauge = {},
                              .pair = {clover_quarks(0.12, -0.02), clover_quarks(0.12, 0.1),
                                       clover_quarks(0.12, 0.3)}}) < close);
  CHECK(force_error(lattice, {.gauge = {}, .pair = {mobius_quarks(0.05, 3), mobius_quarks(0.3, 3)}}) < close);
  CHECK(force_error(lattice, {.gauge = {},
                              .smearing = {.steps = 2, .weight = most_differentiable_rho, .dimensions = 3},
                              .pair = {wilson}}) < close);
  for (const QuarkParameters& quarks : std::vector<QuarkParameters>{clover_quarks(0.1), mobius_quarks(0.2)})
    CHECK(force_error(lattice, {.gauge = {4, GaugeAction::symanzik},
                                .transformation = {.steps = 1, .weight = 0.1},
                                .smearing = {.steps = 2, .weight = 0.12},
                                .pair = {quarks},
                                .single = quarks,
                                .single_level = 1,
                                .gauge_level = 2}) < close);
}

TEST_CASE("on average the pseudofermions give the force of the determinant", "[hmc]") {
  const QuarkParameters quarks =
      GENERATE(QuarkParameters(clover_quarks(0.13)), QuarkParameters(mobius_quarks(0.1)));
  const int flavours = GENERATE(1, 2);
  CAPTURE(quarks.index(), flavours);
  Lattice lattice({2, 2, 2, 2}, lattice_with("threads=1"));
  const bool mobius = std::holds_alternative<MobiusParameters>(quarks);
  ActionSettings settings{.gauge = {}, .solves = {1e-4, 1e-4}, .pair_levels = {0, 0}};
  if (flavours == 1) settings.single = quarks;
  if (flavours == 2)
    settings.pair = {quarks, mobius ? QuarkParameters(mobius_quarks(0.4)) : clover_quarks(0.13, 0.2)};
  Action action(lattice, settings);
  set_formula_links(action.changed_links());

  QuarkForce sum(lattice);
  add_exact_force(sum, *action.sea(), quarks, flavours);
  if (mobius) add_exact_force(sum, *action.sea(), mobius_quarks(1), -flavours);
  const Field exact(lattice, matrix_shape(axes));
  sum.finish(exact, action.links());

  const Field force(lattice, exact.shape());
  std::vector<double> shares;
  for (int draw = 0; draw < 200; ++draw) {
    TrajectoryNoise noise(5, draw);
    action.refresh(noise);
    action.force(force, 0);
    shares.push_back(real_product(force, exact) / real_product(exact, exact));
  }
  const Estimate share = estimate_independent(shares);
  CHECK(share.error < 0.04);
  CHECK(std::abs(share.mean - 1) < 3.5 * share.error);
}

TEST_CASE("Zolotarev's function has its known degrees, and keeps its accuracy between the ends", "[hmc]") {
  CHECK(InverseRoot(1e-4, 1, 3.5e-6).poles.size() == 8);
  CHECK(InverseRoot(1e-4, 1, 6e-9).poles.size() == 12);
  for (const double least : {1.0, 1e-2, 1e-6, 1e-11}) {
    const InverseRoot root(least, 3, 1e-12);
    const std::vector<double> residues = root.residues();
    double worst = 0;
    for (int i = 0; i <= 500; ++i) {
      const double x = least * std::pow(3 / least, i / 500.0);
      double sum = root.scale;
      for (std::size_t l = 0; l < residues.size(); ++l) sum += residues[l] / (x + root.poles[l]);
      worst = std::max(worst, std::abs(std::sqrt(x) * sum - 1));
    }
    CHECK(worst < 1.1e-12);
  }
  REQUIRE_ERROR(QL_SINGULAR, "no rational function", InverseRoot(0, 1, 1e-10));
}

}  // namespace force_test
