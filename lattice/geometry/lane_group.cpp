#include "lattice/geometry/lane_group.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "base/error.hpp"

namespace ql {
namespace {

Coord spacing_of(const std::vector<Coord>& shifts, Coord box) {
  for (const Coord& shift : shifts)
    for (int axis = 0; axis < axes; ++axis) box[axis] = std::gcd(box[axis], shift[axis]);
  return box;
}

/// The fraction of neighbours that need a lane permutation, weighted by what a cut in each axis costs. A cut in
/// z or t enlarges the planes that the caches must hold. A cut in a partitioned axis turns interior vectors
/// into boundary vectors.
double cost(const Coord& spacing, const Coord& box, const std::array<bool, axes>& partitioned) {
  constexpr std::array<double, axes> weight{1, 1.01, 4, 8};
  double total = 0;
  for (int axis = 0; axis < axes; ++axis) {
    const double pieces = static_cast<double>(box[axis]) / spacing[axis];
    // The power above one makes 4x4 cheaper than 8x2.
    if (pieces > 1) total += (partitioned[axis] ? 100 : weight[axis]) * std::pow(pieces, 1.1) / box[axis];
  }
  return total;
}

/// Returns the cheapest even translation g such that g is not in the group but 2 g is.
std::optional<Coord> best_generator(const std::vector<Coord>& group, const Coord& box,
                                    const std::array<bool, axes>& partitioned) {
  std::optional<Coord> best;
  double least = std::numeric_limits<double>::infinity();
  const Coord spacing = spacing_of(group, box);
  for (const Coord& twice : group)
    for (int wraps = 0; wraps < 1 << axes; ++wraps) {
      Coord half{};
      bool whole = true;
      for (int axis = 0; axis < axes; ++axis) {
        const int doubled = twice[axis] + (wraps >> axis & 1) * box[axis];
        whole = whole && doubled % 2 == 0;
        half[axis] = doubled / 2;
      }
      if (!whole || parity_of(half) != 0 || std::ranges::count(group, half) > 0) continue;
      if (const double price = cost(spacing_of({half}, spacing), box, partitioned); price < least) {
        least = price;
        best = half;
      }
    }
  return best;
}

}  // namespace

LaneGroup::LaneGroup(const Coord& box, const std::array<bool, axes>& partitioned, int lanes)
    : box_(box), cell_(box), shifts_{Coord{}} {
  while (size() < lanes) {
    const auto generator = best_generator(shifts_, box, partitioned);
    if (!generator) break;
    for (int lane = 0, half = size(); lane < half; ++lane)
      shifts_.push_back(wrapped(shifts_[lane] + *generator, box));
  }
  spacing_ = spacing_of(shifts_, box);

  // The cell follows from a triangular basis: each axis is cut by the shifts that are zero along all later
  // axes.
  for (const Coord& shift : shifts_)
    for (int axis = axes - 1; axis >= 0; --axis) {
      cell_[axis] = std::gcd(cell_[axis], shift[axis]);
      if (shift[axis] != 0) break;
    }

  for (const Coord& a : shifts_)
    for (const Coord& b : shifts_)
      sums_.push_back(static_cast<int>(std::ranges::find(shifts_, wrapped(a + b, box)) - shifts_.begin()));
}

LaneGroup::Place LaneGroup::locate(const Coord& site) const {
  for (int lane = 0; lane < size(); ++lane)
    if (const Coord rest = wrapped(site - shifts_[lane], box_); inside(rest, cell_)) return {rest, lane};
  fail(Status::internal_error, "internal error: no lane holds the site {}", coord_text(site));
}

}  // namespace ql
