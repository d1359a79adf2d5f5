#include "hmc/chain.hpp"

#include <cmath>

#include "base/stopwatch.hpp"
#include "gauge/heat_bath.hpp"
#include "measure/condensate.hpp"
#include "measure/statistics.hpp"

namespace ql {

Chain::Chain(Lattice& lattice, const ChainSettings& settings) : lattice_(lattice), settings_(settings) {
  if (settings.algorithm == Algorithm::heat_bath) {
    require_local_updates(settings.action.gauge, lattice.geometry().global);
    return;
  }
  action_ = std::make_unique<Action>(lattice, settings.action);
  dynamics_ = std::make_unique<Dynamics>(*action_, settings.trajectory);
}

ChainState Chain::start(GaugeField physical, std::uint64_t seed) {
  // Links from a file may be unitary only to 32 bits.
  physical.evolve([](FieldSpan) {});
  if (action_) {
    action_->set_physical(physical.links());
    physical.evolve([&](FieldSpan links) { copy(links, action_->links()); });
  }
  return {std::move(physical), seed, {}};
}

FieldView Chain::physical_links(const ChainState& state) {
  if (!action_) return state.links.links();
  copy(action_->changed_links(), state.links.links());
  return action_->physical();
}

GaugeField Chain::physical(const ChainState& state) {
  GaugeField gauge(lattice_);
  gauge.copy_from(physical_links(state));
  return gauge;
}

void Chain::run_trajectory(ChainState& state, Record& record) {
  const int earlier = state.history.size();
  copy(action_->changed_links(), state.links.links());
  TrajectoryNoise noise(state.seed, earlier);
  const double before = dynamics_->refresh(noise);
  dynamics_->integrate();
  const double change = dynamics_->energy() - before;
  if (!std::isfinite(change)) fail(Status::singular, "the energy is not finite");
  const double chance = SiteRandom(state.seed, RandomUse::acceptance, 0, earlier).uniform();
  const bool accepted = earlier < settings_.thermalise || chance <= std::exp(-change);
  if (accepted) state.links.evolve([&](FieldSpan links) { copy(links, action_->links()); });
  record.insert(record.end(), {{"delta_h", change}, {"accepted", accepted ? 1 : 0}});
  if (Sea* const sea = action_->sea()) {
    const Sea::Spent spent = sea->take_spent();
    record.insert(record.end(), {{"iterations", spent.iterations}, {"solver_seconds", spent.seconds}});
  }
}

void Chain::measure(const ChainState& state, Record& record) {
  const FieldView links = physical_links(state);
  const Complex line = polyakov_loop(links);
  record.insert(record.end(), {{"plaquette", plaquette(links)},
                               {"rectangle", rectangle(links)},
                               {"polyakov_real", line.real()},
                               {"polyakov_imaginary", line.imag()},
                               {"polyakov_modulus", std::abs(line)}});
  if (settings_.flow.time) {
    const FieldStrength flowed = flowed_strength(links, settings_.flow);
    record.insert(record.end(), {{"flowed_energy", flowed.energy}, {"topological_charge", flowed.charge}});
  }
  if (const QuarkParameters* const quark = settings_.action.lightest();
      quark != nullptr && settings_.noise_vectors > 0) {
    Sea& sea = *action_->sea();
    SolverSettings solves;
    solves.tolerance = sea.solves().force_tolerance;
    solves.max_iterations = sea.solves().max_iterations;
    const CondensateNoise noise{settings_.noise_vectors, state.seed,
                                static_cast<std::uint64_t>(state.history.size())};
    record.emplace_back(
        "condensate",
        estimate_independent(condensate_samples(sea.solver(), sea.at(*quark), solves, noise)).mean);
  }
}

void Chain::advance(ChainState& state) {
  const int earlier = state.history.size();
  Record record{{"update", earlier + 1}};
  const Stopwatch stopwatch;
  if (action_) {
    run_trajectory(state, record);
  } else {
    heat_bath_update(state.links, {settings_.action.gauge, 1, settings_.overrelaxation, state.seed}, earlier);
  }
  record.emplace_back("seconds", stopwatch.seconds());
  measure(state, record);
  state.history.append(record);
}

}  // namespace ql
