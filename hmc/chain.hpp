// A Markov chain of links, and what is measured along it.
#pragma once

#include "gauge/flow.hpp"
#include "hmc/dynamics.hpp"
#include "measure/history.hpp"

namespace ql {

enum class Algorithm { heat_bath, hmc };

struct ChainSettings {
  Algorithm algorithm = Algorithm::heat_bath;
  ActionSettings action;
  TrajectorySettings trajectory;
  int overrelaxation = 0;
  /// The first trajectories are accepted whatever their error, which far from equilibrium is always large.
  int thermalise = 0;

  /// With a time, the flowed energy and charge are measured.
  FlowSettings flow;
  /// For the condensate of the lightest quark.
  int noise_vectors = 0;
};

/// All that the next update depends on, beside the settings.
struct ChainState {
  /// Before any field transformation.
  GaugeField links;
  std::uint64_t seed;
  /// One row for each update so far.
  History history;
};

/// All is collective.
class Chain {
 public:
  Chain(Lattice& lattice, const ChainSettings& settings);

  /// From these physical links.
  ChainState start(GaugeField physical, std::uint64_t seed);
  /// Makes one update and measures it. After an error the state is of no further use.
  void advance(ChainState& state);
  GaugeField physical(const ChainState& state);

 private:
  /// Of the links in `state`.
  FieldView physical_links(const ChainState& state);
  void run_trajectory(ChainState& state, Record& record);
  void measure(const ChainState& state, Record& record);

  Lattice& lattice_;
  ChainSettings settings_;
  /// Null for the heat-bath.
  std::unique_ptr<Action> action_;
  std::unique_ptr<Dynamics> dynamics_;
};

}  // namespace ql
