#include "hmc/chain.hpp"

#include <algorithm>
#include <cmath>

#include "base/stopwatch.hpp"
#include "gauge/update/heat_bath.hpp"
#include "measure/condensate.hpp"

namespace ql {

namespace {

/// Whether the next trajectory is accepted without the Metropolis test.
bool is_forced(const ChainState& state) { return state.history.size() < state.origin.thermalise.value_or(0); }

}  // namespace

Record loop_measurements(MatrixView links) {
  Record record{{"plaquette", plaquette(links)}, {"rectangle", rectangle(links)}};
  if (!links.lattice().time_boundary().is_periodic()) return record;
  const Complex line = polyakov_loop(links);
  record.insert(record.end(), {{"polyakov_real", line.real()},
                               {"polyakov_imaginary", line.imag()},
                               {"polyakov_modulus", std::abs(line)}});
  return record;
}

void require_movement(const ChainState& state, RunStage stage) {
  const std::vector<double>& accepted = state.history.column("accepted");
  const std::vector<double>& changes = state.history.column("delta_h");
  const auto rejected = std::find(accepted.rbegin(), accepted.rend(), 1.0) - accepted.rbegin();
  // A run is judged only after each whole window of rejections, so one that resumes with shorter steps gets a
  // few trajectories in which to move.
  constexpr int window = 10;
  constexpr int least_rejected = 3;
  constexpr int most_rejected = 100;
  if (rejected < least_rejected || changes.size() != accepted.size()) return;
  double chances = 0;
  for (const double change : std::span(changes).last(std::min<std::ptrdiff_t>(rejected, window)))
    chances += std::exp(-std::max(change, 0.0));
  const bool hopeless = chances < 0.01;
  const bool never_moved = rejected >= state.history.size() - state.origin.thermalise.value_or(0);
  const bool stuck = stage == RunStage::finished
                         ? never_moved && (hopeless || rejected >= window)
                         : (hopeless && rejected % window == 0) || rejected % most_rejected == 0;
  if (stuck)
    fail(Status::not_converged,
         "the chain does not move: the last {} trajectories were rejected, the latest with delta_h={:.3g}; "
         "give more steps or a shorter length, or if the links are far from equilibrium remove any checkpoint "
         "and give a larger thermalise",
         rejected, changes.back());
}

Chain::Chain(Lattice& lattice, const ChainSettings& settings) : lattice_(lattice), settings_(settings) {
  if (settings.algorithm == Algorithm::heat_bath) {
    require_local_updates(settings.action.gauge, lattice.geometry());
    return;
  }
  action_ = std::make_unique<Action>(lattice, settings.action);
  dynamics_ = std::make_unique<Dynamics>(*action_, settings.trajectory);
}

ChainState Chain::start(GaugeField physical, std::uint64_t seed, ChainOrigin origin) {
  // Links from a file may be unitary only to 32 bits.
  physical.evolve([](MatrixSpan) {});
  for (const auto& entry : loop_measurements(physical.links())) origin.loops.push_back(entry.second);
  if (action_) {
    action_->set_physical(physical.links());
    physical.evolve([&](MatrixSpan links) { copy(links, action_->links()); });
  }
  origin.thermalise = settings_.thermalise;
  return {std::move(physical), seed, {}, std::move(origin)};
}

MatrixView Chain::physical_links(const ChainState& state) {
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
  // A trajectory that leaves the range of a rational approximation is repeated with a wider range. Otherwise
  // its force would depend on where it began, and it would not be reversible.
  constexpr int most_attempts = 4;
  double change = 0;
  for (int attempt = 0; attempt == 0 || action_->is_outrun(); ++attempt) {
    if (attempt == most_attempts)
      fail(Status::singular,
           "the single flavour's lowest eigenvalue keeps falling, so its determinant is near zero");
    copy(action_->changed_links(), state.links.links());
    TrajectoryNoise noise(state.seed, earlier);
    const double before = dynamics_->refresh(noise);
    dynamics_->integrate();
    change = dynamics_->energy() - before;
  }
  if (!std::isfinite(change)) fail(Status::singular, "the energy is not finite");
  const double chance = uniform_number(random_stream(state.seed, RandomUse::acceptance, earlier));
  const bool accepted = is_forced(state) || chance <= std::exp(-change);
  if (accepted) state.links.evolve([&](MatrixSpan links) { copy(links, action_->links()); });
  record.insert(record.end(), {{"delta_h", change}, {"accepted", accepted ? 1 : 0}});
  if (Sea* const sea = action_->sea()) {
    const Sea::Spent spent = sea->take_spent();
    record.insert(record.end(), {{"iterations", spent.iterations}, {"solver_seconds", spent.seconds}});
  }
}

void Chain::measure(const ChainState& state, Record& record) {
  const MatrixView links = physical_links(state);
  std::ranges::copy(loop_measurements(links), std::back_inserter(record));
  if (settings_.flow.time) {
    const FieldStrength flowed = flowed_strength(links, settings_.flow);
    record.insert(record.end(), {{"flowed_energy", flowed.energy}, {"topological_charge", flowed.charge}});
  }
  if (const std::optional<CondensateSettings>& condensate = settings_.condensate) {
    Sea& sea = *action_->sea();
    const CondensateNoise noise{condensate->noise_vectors, state.seed,
                                static_cast<std::uint64_t>(state.history.size())};
    const auto samples =
        condensate_samples(sea.solver(), sea.operator_for(condensate->quarks), condensate->solver, noise);
    record.emplace_back("condensate", estimate_independent(samples).mean);
  }
  if (settings_.reweighting.empty()) return;
  Sea& sea = *action_->sea();
  TrajectoryNoise noise(state.seed, state.history.size(), RandomUse::reweighting);
  for (const auto& [name, factor] : settings_.reweighting)
    // A log keeps the columns that it began with.
    if (state.history.size() == 0 || !state.history.column(name).empty())
      record.emplace_back(name, factor(sea, noise));
  // These solves are no part of the next trajectory.
  sea.take_spent();
}

void Chain::advance(ChainState& state) {
  const int earlier = state.history.size();
  Record record{{"update", state.number() + 1}};
  const Stopwatch stopwatch;
  if (action_) {
    run_trajectory(state, record);
  } else {
    heat_bath_update(state.links, {settings_.action.gauge, 1, settings_.overrelaxation, state.seed}, earlier);
  }
  record.emplace_back("seconds", stopwatch.seconds());
  measure(state, record);
  // `forced` comes last because a single digit cannot be cut short unnoticed, so it shows whether a line of the
  // log is whole.
  if (action_) record.emplace_back("forced", is_forced(state) ? 1 : 0);
  state.history.append(record);
}

}  // namespace ql
