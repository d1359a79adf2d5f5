#include "gauge/observables/flow.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gauge/gauge_field.hpp"
#include "gauge/link_checks.hpp"
#include "gauge/smearing/smearing.hpp"

namespace ql {
namespace {

/// Links from a file of 32 bits are flowed as they are.
Shortcuts shortcuts_for(MatrixView links) {
  return {.has_unitary_links = survey_links(links).compression_error <= compression_tolerance(Precision::f64)};
}

/// Calls go_on(time, links) at the start and after each step, for as long as it returns true. Returns the last
/// links.
MatrixField flow(MatrixView start, double time, double longest_step, const Shortcuts& shortcuts,
                 FunctionRef<bool(double, MatrixView)> go_on) {
  MatrixField links(start.lattice(), start.shape());
  const MatrixField work(start.lattice(), start.shape());
  copy(links, start);
  // The 1e-9 keeps rounding from adding a step when the time is a whole number of steps.
  const int steps = static_cast<int>(std::ceil(time / longest_step - 1e-9));
  for (int done = 0; go_on(done > 0 ? time * done / steps : 0, links) && done < steps; ++done) {
    flow_step(links, time / steps, work, shortcuts);
    links.lattice().allow_interrupt();
  }
  return links;
}

struct Sample {
  double time, value;
};

std::vector<Sample> scaled_energies(const std::vector<FlowPoint>& curve) {
  std::vector<Sample> samples(curve.size());
  std::ranges::transform(curve, samples.begin(), [](const FlowPoint& point) {
    return Sample{point.time, point.time * point.time * point.strength.energy};
  });
  return samples;
}

std::optional<double> crossing(const std::vector<Sample>& samples) {
  constexpr double level = 0.3;
  for (std::size_t i = 1; i < samples.size(); ++i)
    if (const Sample &below = samples[i - 1], &above = samples[i]; below.value < level && above.value >= level)
      return std::lerp(below.time, above.time, (level - below.value) / (above.value - below.value));
  return std::nullopt;
}

}  // namespace

void flow_step(MatrixSpan links, double step, MatrixSpan work, const Shortcuts& shortcuts) {
  struct Stage {
    double kept, fresh, moved;
  };
  const std::vector<PathSum> plaquettes = plaquettes_on(links.lattice().time_boundary(), {}, axes, 1);
  for (const Stage stage : {Stage{0, 1, 0.25}, Stage{-17.0 / 36, 8.0 / 9, 1}, Stage{-1, 0.75, 1}}) {
    add_antihermitian(work, links, plaquettes, {stage.kept, stage.fresh * step}, shortcuts);
    move_links(links, work, stage.moved);
  }
}

std::vector<FlowPoint> flow_curve(MatrixView links, const FlowSettings& settings) {
  const double shortest = std::ranges::min(links.lattice().geometry().global);
  const double end = settings.time.value_or(shortest * shortest / 32);
  std::vector<FlowPoint> curve;
  Workspace workspace(links.lattice());
  const Shortcuts shortcuts = shortcuts_for(links);
  flow(links, end, settings.step, shortcuts, [&](double time, MatrixView flowed) {
    links.lattice().log()(LogLevel::progress, "flow time {:.2f} of at most {}", time, end);
    curve.push_back({time, field_strength(flowed, workspace, shortcuts)});
    return settings.time || time < settings.least_time || !scale_t0(curve) || !scale_w0(curve);
  });
  return curve;
}

MatrixField flowed_links(MatrixView links, const FlowSettings& settings) {
  return flow(links, settings.time.value_or(0), settings.step, shortcuts_for(links),
              [](double, MatrixView) { return true; });
}

FieldStrength flowed_strength(MatrixView links, const FlowSettings& settings) {
  return field_strength(flowed_links(links, settings));
}

std::optional<double> scale_t0(const std::vector<FlowPoint>& curve) { return crossing(scaled_energies(curve)); }

std::optional<double> scale_w0(const std::vector<FlowPoint>& curve) {
  const std::vector<Sample> energies = scaled_energies(curve);
  std::vector<Sample> slopes;
  for (std::size_t i = 1; i < energies.size(); ++i) {
    const double time = std::midpoint(energies[i - 1].time, energies[i].time);
    slopes.push_back(
        {time, time * (energies[i].value - energies[i - 1].value) / (energies[i].time - energies[i - 1].time)});
  }
  const std::optional<double> square = crossing(slopes);
  return square ? std::optional(std::sqrt(*square)) : std::nullopt;
}

}  // namespace ql
