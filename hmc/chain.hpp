// A Markov chain of links, and what is measured along it.
#pragma once

#include "gauge/observables/flow.hpp"
#include "hmc/integrators/dynamics.hpp"
#include "hmc/reweighting.hpp"
#include "measure/statistics.hpp"

namespace ql {

enum class Algorithm { heat_bath, hmc };

struct CondensateSettings {
  Quarks quarks;
  int noise_vectors;
  SolverSettings solver;
};

struct ChainSettings {
  Algorithm algorithm = Algorithm::heat_bath;
  ActionSettings action;
  TrajectorySettings trajectory;
  int overrelaxation = 0;
  /// The number of initial trajectories that are accepted whatever their delta_h, which is always large far
  /// from equilibrium.
  int thermalise = 0;

  /// If this has a flow time, the flowed energy and charge are measured.
  FlowSettings flow;
  /// The condensate can be measured only if the action has quarks.
  std::optional<CondensateSettings> condensate{};
  std::vector<SeaMeasurement> reweighting{};
};

/// How a chain began.
struct ChainOrigin {
  /// The start is "unit", "random" or "file". It is empty if a checkpoint of version 1 does not tell.
  std::string start;
  /// The number of the configuration that the chain began with. Its updates are numbered on from there.
  int first = 0;
  /// ChainSettings::thermalise, which a checkpoint of version 1 does not store.
  std::optional<int> thermalise{};
  /// The loop_measurements of the first links, by which a copy of those links is recognised. A checkpoint of
  /// version 1 does not store these either.
  std::vector<double> loops{};
};

/// All that the next update depends on, beside the settings.
struct ChainState {
  /// The evolved links, before any field transformation.
  GaugeField links;
  std::uint64_t seed;
  /// One row for each update so far.
  History history;
  ChainOrigin origin{};

  /// The configuration number of the present links.
  int number() const { return origin.first + history.size(); }
};

/// The plaquette, the rectangle and, if time is periodic, the Polyakov loop, which are measured after every
/// update. Collective.
Record loop_measurements(MatrixView links);

enum class RunStage { under_way, finished };
/// Fails, and says what to change, if the latest trajectories have all been rejected and the next ones would be
/// too. At the end of a run it fails if the Metropolis test has accepted no trajectory at all, out of at least
/// ten, or out of at least three that had almost no chance.
void require_movement(const ChainState& state, RunStage stage);

/// Everything here is collective.
class Chain {
 public:
  Chain(Lattice& lattice, const ChainSettings& settings);

  /// Begins a chain at these physical links.
  ChainState start(GaugeField physical, std::uint64_t seed, ChainOrigin origin = {});
  /// Makes one update and measures it. After an error the state is of no further use.
  void advance(ChainState& state);
  GaugeField physical(const ChainState& state);

 private:
  /// The field transformation of the links in `state`.
  MatrixView physical_links(const ChainState& state);
  void run_trajectory(ChainState& state, Record& record);
  void measure(const ChainState& state, Record& record);

  Lattice& lattice_;
  ChainSettings settings_;
  /// These two are null for the heat-bath.
  std::unique_ptr<Action> action_;
  std::unique_ptr<Dynamics> dynamics_;
};

}  // namespace ql
