// The scales that the Wilson flow sets for an ensemble.
#pragma once

#include "gauge/observables/flow.hpp"
#include "measure/derived.hpp"

namespace ql {

struct FlowScales {
  /// The mean energy density at each flow time that all the curves reach.
  std::vector<Derived> energies;
  /// These are the scales of that mean curve, and not the means of each configuration's scales. Each is NaN if
  /// the curve does not reach far enough.
  Derived t0, w0;
};

/// Takes a curve for each configuration, in the order of the chain. All must have the same step.
FlowScales flow_scales(const std::vector<std::vector<FlowPoint>>& curves);

}  // namespace ql
