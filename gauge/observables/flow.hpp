// The Wilson flow, and the scales that it sets.
#pragma once

#include <optional>
#include <vector>

#include "gauge/observables/observables.hpp"

namespace ql {

struct FlowSettings {
  /// If absent, until t0 and w0 are passed or the smoothing radius sqrt(8 t) is half the shortest extent.
  std::optional<double> time;
  /// The longest. A time is reached in equal steps.
  double step = 0.02;
};

struct FlowPoint {
  double time;
  FieldStrength strength;
};

/// One step of Lüscher's third-order method. `work` has the shape of the links. Collective.
void flow_step(FieldSpan links, double step, FieldSpan work);

/// Flows a copy of the links, and measures at the start and after each step. Collective.
std::vector<FlowPoint> flow_curve(FieldView links, const FlowSettings& settings);
/// The same at the end alone, which must have a time.
FieldStrength flowed_strength(FieldView links, const FlowSettings& settings);

/// Where t^2 E reaches 0.3, and the root of where t d(t^2 E)/dt does, if they do.
std::optional<double> scale_t0(const std::vector<FlowPoint>& curve);
std::optional<double> scale_w0(const std::vector<FlowPoint>& curve);

}  // namespace ql
