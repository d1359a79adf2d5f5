#include "gauge/path_program.hpp"

#include <map>

#include "gauge/fixed_links.hpp"
#include "lattice/field/vector_format.hpp"

namespace ql {
namespace {

/// What the boundaries make of a path that belongs to a site on some time slice.
struct Placed {
  double weight = 0;
  /// One bit for each step that runs along slice N.
  unsigned far_steps = 0;
};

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

/// Returns the place of an item in a list, to which it is added if it is new.
template <class Item>
int place_of(std::vector<Item>& list, const Item& item) {
  if (std::ranges::count(list, item) == 0) list.push_back(item);
  return static_cast<int>(std::ranges::find(list, item) - list.begin());
}

}  // namespace

double mean_weight(const PathSum& paths, const Geometry& geometry) {
  double sum = 0;
  for (const Path& path : paths)
    for (int t = 0; t < geometry.global[time_axis]; ++t) sum += placed(path, geometry, t).weight;
  return sum / geometry.global[time_axis];
}

PathProgram::PathProgram(Lattice& lattice, const std::vector<PathSum>& sums)
    : lattice_(lattice), outputs_(static_cast<int>(sums.size())) {
  const Geometry& geometry = lattice.geometry();
  const int slices = geometry.time_boundary.is_periodic() ? 1 : geometry.global[time_axis];
  for (int output = 0; output < outputs_; ++output)
    for (const Path& path : sums[output]) {
      // Where a path runs along slice N it has other factors, and so is a path of its own to the kernel.
      std::map<unsigned, std::vector<double>> variants;
      for (int t = 0; t < slices; ++t) {
        const auto [weight, far_steps] = placed(path, geometry, t);
        variants.try_emplace(far_steps, slices).first->second[t] = weight;
      }
      for (const auto& [far_steps, weights] : variants) add(path, output, far_steps, weights);
    }
  if (!rows_.empty()) lattice.comm().together([&] { store_tables(); });
}

void PathProgram::add(const Path& path, int output, unsigned far_steps, const std::vector<double>& weights) {
  ensure(!path.steps.empty() && path.steps.size() <= abi::max_factors, "a path has one to eight links");
  const bool uniform = std::ranges::count(weights, weights[0]) == std::ssize(weights);
  abi::Path compiled{.output = output,
                     .weight = weights[0],
                     .slice_weights = uniform && far_steps == 0 ? -1 : place_of(rows_, weights),
                     .length = 0,
                     .factor = {}};
  Coord here = path.start;
  for (const int direction : path.steps) {
    const bool against = direction == backward(direction / 2);
    const bool is_far = (far_steps >> compiled.length & 1) != 0;
    const Coord next = direction < site_matrix(0) ? here + step_of(direction) : here;
    compiled.factor[compiled.length++] = {is_far ? -1 : place_of(offsets_, against ? next : here),
                                          direction / 2, against};
    here = next;
  }
  paths_.push_back(compiled);
}

void PathProgram::store_tables() {
  const Geometry& geometry = lattice_.geometry();
  const Tiling& tiling = lattice_.tiling(Precision::f64);
  const VectorFormat format(lattice_.backend(), Precision::f64);
  const int rows = static_cast<int>(rows_.size());
  const abi::BoundaryLinks far = boundary_links(geometry, geometry.time_boundary.phi_end);
  std::vector<double> weights(format.reals() * geometry.local[time_axis] * rows);
  std::vector<double> links(format.reals() * time_axis * abi::matrix_size);
  for (int lane = 0; lane < tiling.live_lanes(); ++lane) {
    for (int t = 0; t < geometry.local[time_axis]; ++t) {
      const int slice = geometry.origin[time_axis] + tiling.lane_site(along(time_axis, t), lane)[time_axis];
      for (int row = 0; row < rows; ++row)
        LaneValues(weights.data(), format, lane).set(t * rows + row, rows_[row][slice]);
    }
    for (int axis = 0; axis < time_axis; ++axis)
      for (int c = 0; c < abi::colours; ++c)
        LaneValues(links.data(), format, lane)
            .set(axis * abi::matrix_size + c * (abi::colours + 1),
                 {far.diagonals[axis][c][0], far.diagonals[axis][c][1]});
  }
  slice_weights_ = {*lattice_.backend().memory, weights};
  far_links_ = {*lattice_.backend().memory, links};
}

abi::PathSum PathProgram::arguments(Sites sites) const {
  abi::PathSum args{};
  args.outputs = outputs_;
  args.path_count = static_cast<int>(paths_.size());
  args.paths = paths_.data();
  args.first_sites = lattice_.site_maps(Precision::f64).on_backend(sites).first_sites;
  args.slice_weights = slice_weights_.data();
  args.weight_rows = static_cast<int>(rows_.size());
  args.far_links = far_links_.data();
  return args;
}

}  // namespace ql
