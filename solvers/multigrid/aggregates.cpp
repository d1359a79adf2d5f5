#include "solvers/multigrid/aggregates.hpp"

#include <algorithm>
#include <cmath>

namespace ql {
namespace {

/// Returns the reason why a block cannot have this extent, or an empty string if it can.
std::string objection_to(int extent, const Geometry& geometry, int axis, Reach reach) {
  if (geometry.local[axis] % extent != 0)
    return fmt::format("{} does not divide the {} sites that a rank has in {}", extent, geometry.local[axis],
                       axis_names[axis]);
  if (axis == time_axis && extent == 1 && !geometry.time_boundary.is_periodic())
    return "an aggregate of one time slice would have no quarks on the boundary";
  // If an axis has three blocks or fewer, all of them are neighbours of one another.
  if (extent < reach.steps && geometry.global[axis] > 3 * extent)
    return fmt::format("the matrix reaches {} sites, which is past the next block of {} in {}", reach.steps,
                       extent, axis_names[axis]);
  return "";
}

}  // namespace

Coord choose_block(const Geometry& geometry, Reach reach, const std::optional<Coord>& given) {
  Coord block = given.value_or(geometry.local);
  const auto distance = [](int extent) { return std::abs(std::log(extent / 4.0)); };
  for (int axis = 0; axis < axes; ++axis) {
    if (const std::string objection = objection_to(block[axis], geometry, axis, reach); !objection.empty()) {
      if (given) refuse("mg_block={} is not possible: {}", extents_text(block), objection);
      refuse("multigrid needs fewer ranks along {}: {}", axis_names[axis], objection);
    }
    for (int extent = block[axis]; extent > 0 && !given; --extent)
      if (distance(extent) < distance(block[axis]) && objection_to(extent, geometry, axis, reach).empty())
        block[axis] = extent;
  }
  return block;
}

bool Aggregates::is_bipartite() const {
  return std::ranges::all_of(geometry().global, [](int extent) { return extent == 1 || extent % 2 == 0; });
}

int Aggregates::index_of(const Coord& aggregate, const Geometry& rank) const {
  return static_cast<int>((rank.parity(aggregate) == Sites::even ? 0 : grid_->tiling.vectors()) +
                          grid_->tiling.locate(aggregate).vector);
}

void Aggregates::for_each(FunctionRef<void(const Coord&, int)> work) const {
  const Team team = lattice_->cpu_team();
  team.for_each_part([&](int part) {
    const Range mine = team.share(volume(geometry().local), part);
    for (std::int64_t i = mine.begin; i < mine.end; ++i) {
      const Coord aggregate = lexical_coord(i, geometry().local);
      work(aggregate, index_of(aggregate, geometry()));
    }
  });
}

std::vector<Coord> Aggregates::offsets(Reach reach) const {
  std::vector<Coord> all{Coord{}};
  for (int axis = 0; axis < axes; ++axis) {
    const std::size_t extended = reach.diagonals ? all.size() : 1;
    for (const int step : {1, -1})
      for (std::size_t i = 0; i < extended && geometry().global[axis] > (step > 0 ? 1 : 2); ++i)
        all.push_back(all[i] + along(axis, step));
  }
  return all;
}

FieldShape Aggregates::shape(int rows, int sources) const {
  const int height = (rows - 1) / lattice_->tiling(Precision::f32).lanes() + 1;
  // Linear algebra is faster on the longer blocks.
  const int components = height % abi::colours == 0 ? abi::colours : 1;
  return {Precision::f32, Sites::all, components, sources, height / components, grid_};
}

}  // namespace ql
