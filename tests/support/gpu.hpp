// What the tests of a GPU share.
#pragma once

#include <algorithm>
#include <string>

#include "arch/gpu_backends.hpp"
#include "gauge/update/heat_bath.hpp"
#include "hmc/flavours.hpp"
#include "hmc/integrators/dynamics.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"

namespace ql::test {

/// The name of a GPU back end, or nothing if there is none.
inline std::string gpu_name() {
  for (const std::string& name : backend_names())
    if (std::ranges::count(gpu_backend_names, name) > 0) return name;
  return "";
}
inline bool has_gpu() { return !gpu_name().empty(); }
inline std::string on_gpu() { return "backend=" + gpu_name(); }

/// Short trajectories of smeared clover quarks between open boundaries.
struct SmallRun {
  explicit SmallRun(const std::string& backend, double tolerance = 1e-12)
      : lattice({4, 2, 2, 4}, lattice_with(backend + " time_boundary=open")),
        action(lattice, {.gauge = {2.1, GaugeAction::iwasaki},
                         .smearing = {.steps = 1, .weight = 0.1},
                         .monomials = monomials_of({.pair = {clover_quarks(0.08, 0.6)},
                                                    .solves = {tolerance, tolerance},
                                                    .pair_levels = {0}})}),
        dynamics(action, {Integrator::leapfrog, 0.1, {1}}),
        start(lattice) {
    run_heat_bath(start, {.action = {6}, .updates = 1});
  }

  /// Each trajectory begins with the same links and noise.
  void run() {
    copy(action.changed_links(), start.links());
    TrajectoryNoise noise(1, 0);
    dynamics.refresh(noise);
    dynamics.integrate();
  }

  Lattice lattice;
  Action action;
  Dynamics dynamics;
  GaugeField start;
};

}  // namespace ql::test
