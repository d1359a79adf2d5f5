// Quenched links by Cabibbo-Marinari heat-bath and overrelaxation.
#pragma once

#include <cstdint>

#include "gauge/action/gauge_action.hpp"
#include "gauge/gauge_field.hpp"

namespace ql {

struct HeatBathSettings {
  GaugeAction action;
  int updates = 0;
  /// The number of overrelaxation sweeps after each heat-bath sweep.
  int overrelaxation = 0;
  std::uint64_t seed = 0;
};

/// Starts from unit links if the field has none. Two runs of n updates give the same links as one run of 2 n,
/// for any ranks, threads and back end. Collective.
void run_heat_bath(GaugeField& gauge, const HeatBathSettings& settings);

/// Makes one heat-bath sweep and its overrelaxation sweeps. `earlier` is the number of updates before this one,
/// and selects the random numbers.
void heat_bath_update(GaugeField& gauge, const HeatBathSettings& settings, std::uint64_t earlier);

/// Refuses an action whose rectangles would wrap around the lattice, since it is then not linear in a link.
/// Also refuses boundary coefficients without a boundary.
void require_local_updates(const GaugeAction& action, const Geometry& geometry);

/// Makes one overrelaxation sweep, which leaves the action unchanged. The exception is an action with
/// rectangles at a Schroedinger-functional boundary, where a Metropolis test draws from the four streams from
/// `acceptance` on. Collective.
void overrelax(MatrixSpan links, const GaugeAction& action, const abi::RandomStream& acceptance = {});

}  // namespace ql
