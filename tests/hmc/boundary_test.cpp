#include <cmath>

#include "hmc/chain.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "tests/support/boundary_values.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"

using namespace ql;
using namespace ql::test;

namespace boundary_test {
namespace {

Quarks bounded_quarks(double kappa, double mu = 0) {
  return clover_quarks(kappa, mu).with("cf", 1.2).with("cf_end", 0.9);
}

/// The mean over a chain of the temporal plaquettes that touch the two boundaries.
double boundary_plaquette(Lattice& lattice, const ChainSettings& settings, int updates) {
  constexpr int discarded = 10;
  Chain chain(lattice, settings);
  GaugeField first(lattice);
  first.set_random(1);
  ChainState state = chain.start(std::move(first), 1);
  double sum = 0;
  for (int update = -discarded; update < updates; ++update) {
    chain.advance(state);
    const Reals means = mean_loop_by_slice(state.links.links(), temporal_plaquettes());
    if (update >= 0) sum += (means[0] + means[means.size() - 1]) / 2;
  }
  return sum / updates;
}

}  // namespace

TEST_CASE("the forces between boundaries match finite differences", "[hmc]") {
  const std::string options = GENERATE(from_range(time_boundaries)) +
                              std::string(GENERATE(" threads=1", " threads=2 partition=1,0,0,1"));
  CAPTURE(options);
  Lattice lattice({2, 2, 4, 4}, lattice_with(options));
  constexpr double close = 1e-7;
  CHECK(force_error(lattice, {.gauge = {2.1, GaugeAction::iwasaki, 1.2, 0.7}}) < close);
  CHECK(force_error(lattice, {.gauge = {5.7}, .transformation = {.steps = 1, .weight = most_masked_rho}}) <
        close);
  CHECK(force_error(lattice, {}, {.pair = {bounded_quarks(0.1, 0.1), bounded_quarks(0.1, 0.6)}}) < close);
  CHECK(force_error(lattice, {.gauge = {}, .smearing = {.steps = 2, .weight = 0.1}},
                    {.single = bounded_quarks(0.1)}) < close);
  CHECK(force_error(lattice, {}, {.pair = {bounded_quarks(0.1).with("csw", 0)}}) < close);
}

TEST_CASE("a trajectory between boundaries keeps the fixed links, conserves the energy and reverses", "[hmc]") {
  Lattice lattice({2, 2, 4, 4}, lattice_with(GENERATE(from_range(time_boundaries))));
  Action action(lattice, {.gauge = {3.4, GaugeAction::symanzik, 1.1, 1.1},
                          .monomials = monomials_of(
                              {.pair = {bounded_quarks(0.1)}, .solves = {1e-12, 1e-12}, .pair_levels = {0}})});
  set_formula_links(action.changed_links());
  const Array start = plain_numbers(action.links());
  Dynamics dynamics(action, {Integrator::force_gradient, 0.5, {10}});
  TrajectoryNoise noise(1, 0);
  const double energy = dynamics.refresh(noise);
  dynamics.integrate();
  CHECK(std::abs(dynamics.energy() - energy) < 1e-3);

  const Array moved = plain_numbers(action.links());
  const TimeBoundary& boundary = lattice.time_boundary();
  for (std::size_t link = 0; link < start.size() / abi::matrix_size; ++link) {
    const std::size_t t = link / axes / 16;
    const bool is_fixed =
        link % axes == time_axis ? t == 3 && boundary.ends_open() : t == 0 && boundary.starts_sf();
    CHECK((moved[link * abi::matrix_size] == start[link * abi::matrix_size]) == is_fixed);
  }

  combine(dynamics.momenta(), -1, 0, dynamics.momenta());
  dynamics.integrate();
  CHECK(distance(plain_numbers(action.links()), start) < 1e-11);
}

TEST_CASE("with rectangles, the heat-bath and HMC agree next to a Schroedinger-functional boundary", "[hmc]") {
  Lattice lattice({4, 4, 4, 4}, lattice_with(std::string(time_boundaries[1]) + " threads=1"));
  const ActionSettings action{.gauge = {0.25, GaugeAction::dbw2}};
  const double by_heat_bath =
      boundary_plaquette(lattice, {.action = action, .trajectory = {}, .overrelaxation = 1, .flow = {}}, 60);
  const double by_hmc = boundary_plaquette(lattice,
                                           {.algorithm = Algorithm::hmc,
                                            .action = action,
                                            .trajectory = {.length = 2, .steps = {8}},
                                            .thermalise = 3,
                                            .flow = {}},
                                           60);
  // The difference has a standard error of about 0.003. Without its Metropolis test, the heat-bath is 0.04 too
  // low.
  CHECK(std::abs(by_heat_bath - by_hmc) < 0.012);
}

}  // namespace boundary_test
