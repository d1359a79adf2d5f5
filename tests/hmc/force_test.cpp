#include <cmath>

#include "hmc/rational/zolotarev.hpp"
#include "lattice/layout/application_spinors.hpp"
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
void add_exact_force(QuarkForce& force, Sea& sea, const Quarks& quarks, double flavours) {
  const LinearOperator matrix{sea.operator_for(quarks), FullOperator{}};
  const auto unit = sea.borrow(matrix.dirac.shape(Precision::f64, Sites::all, 1));
  const auto x = sea.borrow(unit.shape());
  Array numbers(plain_size(unit));
  for (Complex& number : numbers) {
    number = 1;
    import_plain(unit, numbers.data());
    number = 0;
    MonomialSolver(sea, {1e-4, 1e-4}).solve(matrix, x, unit, MonomialSolver::For::force);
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
  CHECK(force_error(lattice, {.gauge = {}, .smearing = {.steps = 1, .weight = 0.1}},
                    {.pair = {clover_quarks(0.08, 0.6)}}) < close);
  CHECK(force_error(lattice, {}, {.single = mobius_quarks(0.7)}) < close);
}

TEST_CASE("every monomial's force matches, and its refresh gives its action", "[hmc]") {
  Lattice lattice(dims, lattice_with("threads=1"));
  const Quarks wilson = clover_quarks(0.12).with("csw", 0);
  const Quarks anisotropic = clover_quarks(0.11).with("csw", 0.7).with("csw_temporal", 1.3).with("nu", 0.8);
  const Quarks shamir = mobius_quarks(0.1, 4).with("b", 1).with("c", 0);
  const Quarks reversed = mobius_quarks(0.1, 4).with("gamma5", -1);
  for (const Quarks& quarks :
       {wilson, clover_quarks(0.12), anisotropic, mobius_quarks(0.1, 4), shamir, reversed}) {
    CAPTURE(quarks.options().canonical());
    CHECK(force_error(lattice, {}, {.pair = {quarks}}) < close);
    CHECK(force_error(lattice, {}, {.single = quarks}) < close);
  }
  CHECK(force_error(lattice, {},
                    {.pair = {clover_quarks(0.12, -0.08), clover_quarks(0.12, 0.4),
                              clover_quarks(0.12, 1.2)}}) < close);
  CHECK(force_error(lattice, {}, {.pair = {mobius_quarks(0.05, 3), mobius_quarks(0.3, 3)}}) < close);
  CHECK(force_error(lattice,
                    {.gauge = {}, .smearing = {.steps = 2, .weight = most_differentiable_rho, .dimensions = 3}},
                    {.pair = {wilson}}) < close);
  for (const Quarks& quarks : {clover_quarks(0.1), mobius_quarks(0.2)})
    CHECK(force_error(lattice,
                      {.gauge = {4, GaugeAction::symanzik},
                       .transformation = {.steps = 1, .weight = 0.1},
                       .smearing = {.steps = 2, .weight = 0.12},
                       .gauge_level = 2},
                      {.pair = {quarks}, .single = quarks, .single_level = 1}) < close);
}

TEST_CASE("the forces of the production actions match, also between boundaries", "[hmc]") {
  const auto [boundary, ends] =
      GENERATE(table<std::string, std::string>({{"", ""}, {"time_boundary=open-sf", " cf=1.3 cf_end=0.8"}}));
  Lattice lattice({2, 2, 2, 4}, lattice_with("threads=1 " + boundary));
  for (const char* sea :
       {"action=clover csw=1.9 clover_form=exponential | regulator=0.1 hasenbusch=0.5 strange_kappa=0.11",
        "action=wilson | strange_kappa=0.11 strange_range=0.5,9 strange_poles=3",
        "action=clover csw=1.9 clover_form=exponential mu=0.3 | hasenbusch=0.5",
        "action=clover csw=1.2 mu=-0.1 mu_bar=0.5 epsilon_bar=0.3 | hasenbusch=0.5 hasenbusch_sites=odd",
        "action=doublet csw=1.9 clover_form=exponential mu_bar=0.3 epsilon_bar=0.6 |",
        "action=doublet mu_bar=0.3 epsilon_bar=0.2 |"}) {
    CAPTURE(boundary, sea);
    CHECK(force_error(lattice, {}, flavours_with(fmt::format("kappa=0.12{} {}", ends, sea))) < close);
  }
}

TEST_CASE("operators that share their links in a sea give what each would give alone", "[hmc]") {
  Lattice lattice(dims, lattice_with("threads=1"));
  const auto links = std::make_shared<GaugeField>(lattice);
  Sea sea(links);
  const std::vector<Quarks> all{
      clover_quarks(0.12),
      clover_quarks(0.1, 0.5).with("csw_temporal", 0.4).with("nu", 0.8).with("twist_y", 0.5),
      mobius_quarks(0.1), mobius_quarks(0.4).with("boundary_t", 1)};
  CHECK(&sea.operator_for(all[0]) == &sea.operator_for(clover_quarks(0.12)));
  for (const int seed : {1, 1, 2}) {
    if (!links->has_links() || seed == 2) links->set_random(seed);
    for (const Quarks& quarks : all) {
      CAPTURE(seed, quarks.options().canonical());
      const auto alone = quarks.operator_on(links);
      const Field in(lattice, alone->shape(Precision::f64, Sites::odd, 1));
      const Field shared_result(lattice, in.shape());
      const Field own_result(lattice, in.shape());
      fill_gaussian(in, 3);
      pseudofermion_matrix(sea.operator_for(quarks)).apply(shared_result, in);
      pseudofermion_matrix(*alone).apply(own_result, in);
      FusedBlas().set(own_result, {{1.0, own_result}, {-1.0, shared_result}}).run();
      CHECK(norm2(own_result)[0] == 0);
    }
  }
}

TEST_CASE("on average the pseudofermions give the force of the determinant", "[hmc]") {
  const auto [quarks, flavours] = GENERATE(table<Quarks, int>(
      {{clover_quarks(0.13), 1},
       {clover_quarks(0.13), 2},
       {mobius_quarks(0.1), 1},
       {mobius_quarks(0.1), 2},
       {Quarks(Options(options::dirac(), "action=doublet kappa=0.13 csw=1.3 mu_bar=0.5 epsilon_bar=0.3")),
        1}}));
  CAPTURE(quarks.action().name, flavours);
  Lattice lattice({2, 2, 2, 2}, lattice_with("threads=1"));
  const bool mobius = quarks.action().has.walls;
  Flavours content{.solves = {1e-4, 1e-4}, .pair_levels = {0, 0}};
  if (flavours == 1) content.single = quarks;
  if (flavours == 2) content.pair = {quarks, mobius ? mobius_quarks(0.4) : clover_quarks(0.13, 0.8)};
  Action action(lattice, {.gauge = {}, .monomials = monomials_of(content)});
  set_formula_links(action.changed_links());

  QuarkForce sum(lattice);
  add_exact_force(sum, *action.sea(), quarks, flavours);
  if (mobius) add_exact_force(sum, *action.sea(), mobius_quarks(1), -flavours);
  const MatrixField exact(lattice, matrix_shape(axes));
  sum.finish(exact, action.links());

  const MatrixField force(lattice, exact.shape());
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
