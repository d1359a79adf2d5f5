// The Wilson flow, and the scales that it sets.
#pragma once

#include <optional>
#include <vector>

#include "gauge/observables/observables.hpp"

namespace ql {

struct FlowSettings {
  /// The flow time t at which to stop. Without it, the flow stops when it has passed t0 and w0, or when the
  /// smoothing radius sqrt(8 t) is half the shortest extent.
  std::optional<double> time;
  /// The longest step allowed. The flow time is divided into equal steps.
  double step = 0.02;
  /// Without `time`, the flow goes on to this time even if it has passed t0 and w0.
  double least_time = 0;
};

struct FlowPoint {
  double time;
  FieldStrength strength;
};

/// One step of Lüscher's third-order method. `work` has the shape of the links. Collective.
void flow_step(MatrixSpan links, double step, MatrixSpan work, const Shortcuts& shortcuts = {});

/// Flows a copy of the links, and measures at the start and after each step. Collective.
std::vector<FlowPoint> flow_curve(MatrixView links, const FlowSettings& settings);
/// These two flow a copy of the links, and the second measures it. The settings must give a flow time.
/// Collective.
MatrixField flowed_links(MatrixView links, const FlowSettings& settings);
FieldStrength flowed_strength(MatrixView links, const FlowSettings& settings);

/// t0 is the time at which t^2 E reaches 0.3, and w0 is the square root of the time at which t d(t^2 E)/dt
/// does. Each is absent if the curve does not reach that far.
std::optional<double> scale_t0(const std::vector<FlowPoint>& curve);
std::optional<double> scale_w0(const std::vector<FlowPoint>& curve);

}  // namespace ql
