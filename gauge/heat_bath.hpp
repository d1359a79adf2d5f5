// Quenched links from the Wilson gauge action, by Cabibbo-Marinari heat-bath and overrelaxation.
#pragma once

#include <cstdint>

#include "gauge/gauge_field.hpp"

namespace ql {

struct HeatBathSettings {
  double beta = 0;
  int updates = 0;
  /// Sweeps after each heat-bath sweep.
  int overrelaxation = 0;
  std::uint64_t seed = 0;
};

/// Starts from unit links if there are none. Two runs of n updates give the same links as one of 2 n, on any
/// ranks, threads and back end. Collective.
void run_heat_bath(GaugeField& gauge, const HeatBathSettings& settings);

/// One sweep, which leaves the action unchanged. Collective.
void overrelax(FieldSpan links);

}  // namespace ql
