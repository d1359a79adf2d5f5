#include <cmath>

#include "gauge/update/heat_bath.hpp"
#include "hmc/flavours.hpp"
#include "hmc/integrators/dynamics.hpp"
#include "options/tables.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"

using namespace ql;
using namespace ql::test;

TEST_CASE("with multigrid a trajectory reverses, and does not depend on the one before it", "[hmc]") {
  Lattice lattice({4, 4, 4, 64});
  GaugeField start(lattice);
  run_heat_bath(start, {.action = {10}, .updates = 5});
  std::string log;
  lattice.set_log(Log([&](LogLevel, const std::string& message) { log += message; }));
  const Quarks quarks(Options(options::dirac(), "action=wilson kappa=0.136 mu=0.002"));
  Action action(lattice,
                {.gauge = {10},
                 .monomials = monomials_of({.pair = {quarks}, .solves = {1e-11, 1e-10}, .pair_levels = {0}})});
  Dynamics dynamics(action, {Integrator::omelyan, 0.02, {2}});
  const auto trajectory = [&] {
    copy(action.changed_links(), start.links());
    TrajectoryNoise noise(1, 0);
    dynamics.refresh(noise);
    dynamics.integrate();
    return plain_numbers(action.links());
  };
  const Array first = trajectory();
  CHECK(log.find("multigrid: refreshing") != std::string::npos);
  CHECK(log.find("without multigrid") == std::string::npos);
  CHECK(trajectory() == first);

  combine(dynamics.momenta(), 0, -1, dynamics.momenta());
  dynamics.integrate();
  CHECK(distance(first, plain_numbers(start.links())) > 1e-3);
  CHECK(distance(plain_numbers(action.links()), plain_numbers(start.links())) < 1e-10);
}
