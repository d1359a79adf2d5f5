#include "solvers/multigrid/aggregates.hpp"

#include <algorithm>
#include <cmath>

namespace ql {
namespace {

/// Empty if nothing speaks against this extent.
std::string objection_to(int extent, const Geometry& geometry, int axis, Reach reach) {
  if (geometry.local[axis] % extent != 0)
    return fmt::format("{} does not divide the {} sites that a rank has in {}", extent, geometry.local[axis],
                       axis_names[axis]);
  // With three blocks or fewer, all are neighbours.
  if (extent < reach.steps && geometry.global[axis] > 3 * extent)
    return fmt::format("the matrix reaches {} sites, which is past the next block of {} in {}", reach.steps,
                       extent, axis_names[axis]);
  return "";
}

Coord in_blocks(const Coord& x, const Coord& block) {
  return {x[0] / block[0], x[1] / block[1], x[2] / block[2], x[3] / block[3]};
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

Aggregates::Aggregates(Lattice& lattice, const Coord& block)
    : lattice_(&lattice),
      block_(block),
      geometry_{in_blocks(lattice.geometry().global, block), in_blocks(lattice.geometry().local, block),
                in_blocks(lattice.geometry().origin, block), lattice.geometry().partitioned},
      half_(static_cast<int>(volume(geometry_.local) + 1) / 2) {}

bool Aggregates::is_bipartite() const {
  return std::ranges::all_of(geometry_.global, [](int extent) { return extent == 1 || extent % 2 == 0; });
}

int Aggregates::slot_of(const Coord& aggregate, const Geometry& rank) const {
  // Lexical places 2 k and 2 k + 1 differ in parity: along a row, and also between rows if these are odd.
  return (rank.parity(aggregate) == Sites::even ? 0 : half_) +
         static_cast<int>(lexical_index(aggregate, rank.local) / 2);
}

int Aggregates::slot_of_site(const Coord& site) const { return slot_of(in_blocks(site, block_), geometry_); }

void Aggregates::for_each(FunctionRef<void(const Coord&, int)> work) const {
  const Team& team = lattice_->team();
  team.for_each_part([&](int part) {
    const Range mine = team.share(volume(geometry_.local), part);
    for (std::int64_t i = mine.begin; i < mine.end; ++i) {
      const Coord aggregate = lexical_coord(i, geometry_.local);
      work(aggregate, slot_of(aggregate, geometry_));
    }
  });
}

std::vector<Coord> Aggregates::offsets(Reach reach) const {
  std::vector<Coord> all{Coord{}};
  for (int axis = 0; axis < axes; ++axis) {
    const std::size_t extended = reach.diagonals ? all.size() : 1;
    for (const int step : {1, -1})
      for (std::size_t i = 0; i < extended && geometry_.global[axis] > (step > 0 ? 1 : 2); ++i)
        all.push_back(all[i] + along(axis, step));
  }
  return all;
}

FieldShape Aggregates::shape(int rows, int sources) const {
  const int height = (rows - 1) / lattice_->tiling(Precision::f32).lanes() + 1;
  // Linear algebra is faster on the longer blocks.
  const int components = height % abi::colours == 0 ? abi::colours : 1;
  return {Precision::f32, Sites::all, components, sources, height / components, half_};
}

}  // namespace ql
