// Rooted staggered quarks.
#include <cmath>

#include "hmc/rational/remez.hpp"
#include "measure/statistics.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"
#include "tests/support/formulas.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace hmc_staggered_test {

TEST_CASE("a Remez fit keeps its accuracy over its range, for any power", "[hmc]") {
  const double power = GENERATE(-0.75, -0.25, 0.125, 0.375, 1.0 / 3, 0.9);
  for (const auto& [least, accuracy] : {std::pair{1e-6, 1e-10}, {1e-2, 1e-13}, {3.9, 1e-6}, {1e-4, 1e-2}}) {
    CAPTURE(power, least, accuracy);
    const RationalFunction fit = power_fit(power, least, 4, accuracy);
    const std::vector<double> residues = fit.residues();
    double worst = 0;
    for (int i = 0; i <= 1000; ++i) {
      const double x = least * std::pow(4 / least, i / 1000.0);
      double sum = fit.scale;
      for (std::size_t l = 0; l < residues.size(); ++l) sum += residues[l] / (x + fit.poles[l]);
      worst = std::max(
          {worst, std::abs(fit(x) / std::pow(x, power) - 1), power < 0 ? std::abs(sum / fit(x) - 1) : 0});
    }
    CHECK(worst <= accuracy);
  }
}

TEST_CASE("for the inverse root, Remez's fit needs as few poles as Zolotarev's", "[hmc]") {
  CHECK(power_fit(-0.5, 1e-4, 1, 3.5e-6).poles.size() == 8);
  CHECK(power_fit(-0.5, 1e-4, 1, 6e-9).poles.size() == 12);
}

TEST_CASE("the forces of rooted quarks and of the one-loop action match finite differences", "[hmc]") {
  Lattice lattice({2, 2, 4, 2}, lattice_with(GENERATE("threads=1", "threads=2 partition=1,1,1,1")));
  CHECK(force_error(lattice, {.gauge = GaugeAction{6}.one_loop(0.86, 4)}) < 1e-7);
  for (const char* sea :
       {"action=hisq mass=0.1 | strange_mass=0.2 charm_mass=0.6 charm_epsilon=-0.2 hasenbusch=0.4",
        "action=asqtad u0=0.9 twist=0.3,0,0,0 | strange_mass=0.2",
        "action=staggered mass=0.2 c1=9/8 c3=-1/24 |"}) {
    CAPTURE(sea);
    CHECK(force_error(lattice, {.gauge = {}, .smearing = {.steps = 1, .weight = 0.05}}, flavours_with(sea)) <
          1e-7);
  }
}

TEST_CASE("on average rooted pseudofermions give the force of the powers of their determinants", "[hmc]") {
  constexpr Coord dims{2, 2, 2, 2};
  Lattice lattice(dims, lattice_with("threads=1"));
  Flavours flavours = flavours_with(
      "action=hisq mass=0.1 | strange_mass=0.2 charm_mass=0.5 charm_epsilon=-0.2 hasenbusch=0.4 tolerance=1e-4 "
      "force_tolerance=1e-4");
  flavours.pair_levels = {0, 0};
  Action action(lattice, {.gauge = {}, .monomials = monomials_of(flavours)});
  set_formula_links(action.changed_links());

  // The force of -(flavours / 4) ln det M comes from one solve for each unit vector.
  constexpr int size = 3 * volume(dims);
  const Array units = Dense(size, 1).entries;
  Array exact(36 * volume(dims));
  for (const auto& [quark, count] :
       {std::pair{"mass=0.1", 2}, {"mass=0.2", 1}, {"mass=0.5 naik_epsilon=-0.2", 1}}) {
    const Host host(dims, "", fmt::format("action=hisq {}", quark));
    Array own = exact;
    ok(ql_force(host.op.get(), QL_M, nullptr, size, std::vector(size, -count / 4.0).data(), own.data(),
                units.data(), host.solve("", units, {}, size).x.data()));
    exact = exact + own;
  }
  const MatrixField expected = imported_links(lattice, exact);
  const MatrixField force(lattice, expected.shape());
  std::vector<double> shares;
  for (int draw = 0; draw < 300; ++draw) {
    TrajectoryNoise noise(5, draw);
    action.refresh(noise);
    action.force(force, 0);
    shares.push_back(real_product(force, expected) / real_product(expected, expected));
  }
  const Estimate share = estimate_independent(shares);
  CHECK(share.error < 0.02);
  CHECK(std::abs(share.mean - 1) < 3.5 * share.error);
}

}  // namespace hmc_staggered_test
