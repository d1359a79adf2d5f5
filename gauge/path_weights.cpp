#include "gauge/path_weights.hpp"

namespace ql {

Placed placed(const Path& path, const Geometry& geometry, int slice) {
  if (path.wraps || geometry.time_boundary.is_periodic()) return {path.weight * path.ends.inside};
  int t = slice + path.start[time_axis];
  int earliest = t;
  int latest = t;
  unsigned far_steps = 0;
  for (std::size_t i = 0; i < path.steps.size(); ++i) {
    const int step = path.steps[i];
    if (step / 2 == time_axis) {
      t += step_of(step)[time_axis];
    } else if (t == geometry.global[time_axis]) {
      // Slice N has links, but no site matrices.
      if (step >= site_matrix(0)) return {};
      far_steps |= 1U << i;
    }
    earliest = std::min(earliest, t);
    latest = std::max(latest, t);
  }
  if (earliest < 0 || latest > geometry.far_slice()) return {};
  if (earliest == 0) return {path.weight * path.ends.start, far_steps};
  return {path.weight * (latest == geometry.far_slice() ? path.ends.end : path.ends.inside), far_steps};
}

double mean_weight(const PathSum& paths, const Geometry& geometry) {
  double sum = 0;
  for (const Path& path : paths)
    for (int t = 0; t < geometry.global[time_axis]; ++t) sum += placed(path, geometry, t).weight;
  return sum / geometry.global[time_axis];
}

}  // namespace ql
