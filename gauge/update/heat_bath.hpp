// Quenched links by Cabibbo-Marinari heat-bath and overrelaxation.
#pragma once

#include <cstdint>

#include "gauge/action/gauge_action.hpp"
#include "gauge/gauge_field.hpp"

namespace ql {

struct HeatBathSettings {
  GaugeAction action;
  int updates = 0;
  /// Sweeps after each heat-bath sweep.
  int overrelaxation = 0;
  std::uint64_t seed = 0;
};

/// Starts from unit links if there are none. Two runs of n updates give the same links as one of 2 n, on any
/// ranks, threads and back end. Collective.
void run_heat_bath(GaugeField& gauge, const HeatBathSettings& settings);

/// One of those updates, with the random numbers of the one that has `earlier` before it.
void heat_bath_update(GaugeField& gauge, const HeatBathSettings& settings, std::uint64_t earlier);

/// Refuses rectangles that go round the lattice, since the action is then not linear in a link.
void require_local_updates(const GaugeAction& action, const Coord& dims);

/// One sweep, which leaves the action unchanged. Collective.
void overrelax(FieldSpan links, const GaugeAction& action);

}  // namespace ql
