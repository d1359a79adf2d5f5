// Molecular dynamics: dU/dt = P U and dP/dt = -F, which conserve S - sum tr P^2.
#pragma once

#include <vector>

#include "hmc/action.hpp"

namespace ql {

enum class Integrator {
  leapfrog,
  /// Omelyan's second-order integrator of least error.
  omelyan,
  /// A fourth-order integrator, with Yin and Mawhinney's displaced force in place of the gradient.
  force_gradient,
};

struct TrajectorySettings {
  Integrator integrator = Integrator::omelyan;
  double length = 1;
  /// The first entry is the number of steps of the outermost level in a trajectory. Each later one is the
  /// number of steps of its level for each update of the links on the level before.
  std::vector<int> steps;
};

/// Everything here is collective.
class Dynamics {
 public:
  /// The action must outlive this.
  Dynamics(Action& action, TrajectorySettings settings);

  MatrixSpan momenta() const { return momenta_; }
  /// Draws the momenta and the pseudofermions, and returns the total energy, as `energy` does.
  double refresh(TrajectoryNoise& noise);
  double energy() { return kinetic_energy() + action_.value(); }

  /// Moves the momenta and the action's links along one trajectory.
  void integrate();

 private:
  double kinetic_energy() const { return real_product(momenta_, momenta_); }
  void evolve(int level, double time);
  void kick_with_gradient(int level, double step);
  void settle_kicks();

  Action& action_;
  TrajectorySettings settings_;
  MatrixField momenta_, force_, saved_links_;
  /// The time for which each level's force has yet to act on the momenta. These updates are deferred until the
  /// links move, so that consecutive ones merge.
  std::vector<double> owed_;
};

}  // namespace ql
