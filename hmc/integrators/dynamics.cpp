#include "hmc/integrators/dynamics.hpp"

#include "gauge/fixed_links.hpp"

namespace ql {

Dynamics::Dynamics(Action& action, TrajectorySettings settings)
    : action_(action),
      settings_(std::move(settings)),
      momenta_(action.links().lattice(), matrix_shape(axes)),
      force_(momenta_.lattice(), momenta_.shape()),
      saved_links_(momenta_.lattice(), momenta_.shape()) {}

double Dynamics::refresh(TrajectoryNoise& noise) {
  // In each step the three integrators take the force on one, two and three new gauge fields.
  if (Sea* const sea = action_.sea())
    sea->begin_trajectory(1 + settings_.steps.front() * (1 + static_cast<int>(settings_.integrator)));
  // The traceless anti-Hermitian part of a Gaussian matrix has a unit Gaussian coefficient for each generator.
  noise.fill(force_);
  std::vector<PathSum> each(axes);
  for (int mu = 0; mu < axes; ++mu) each[mu] = {Path{{forward(mu)}}};
  add_antihermitian(momenta_, force_, each, {.keep = 0});
  clear_fixed_links(momenta_);
  return kinetic_energy() + action_.refresh(noise);
}

void Dynamics::integrate() {
  owed_.assign(settings_.steps.size(), 0);
  evolve(0, settings_.length);
  settle_kicks();
}

void Dynamics::settle_kicks() {
  for (int level = 0; level < std::ssize(owed_); ++level) {
    if (owed_[level] == 0) continue;
    action_.add_force(momenta_, level, -std::exchange(owed_[level], 0), force_);
  }
}

void Dynamics::kick_with_gradient(int level, double step) {
  copy(saved_links_, action_.links());
  action_.force(force_, level);
  move_links(action_.changed_links(), force_, -step * step / 24);
  action_.add_force(momenta_, level, -2 * step / 3, force_);
  copy(action_.changed_links(), saved_links_);
}

void Dynamics::evolve(int level, double time) {
  if (level == std::ssize(owed_)) {
    settle_kicks();
    move_links(action_.changed_links(), momenta_, time);
    return;
  }
  const Integrator integrator = settings_.integrator;
  const double step = time / settings_.steps[level];
  const double at_each_end = step * std::array{0.5, 0.1931833275037836, 1.0 / 6}[static_cast<int>(integrator)];
  for (int i = 0; i < settings_.steps[level]; ++i) {
    owed_[level] += at_each_end;
    if (integrator == Integrator::leapfrog) {
      evolve(level + 1, step);
    } else {
      evolve(level + 1, step / 2);
      if (integrator == Integrator::omelyan) {
        owed_[level] += step - 2 * at_each_end;
      } else {
        kick_with_gradient(level, step);
      }
      evolve(level + 1, step / 2);
    }
    owed_[level] += at_each_end;
  }
}

}  // namespace ql
