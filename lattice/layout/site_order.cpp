#include "lattice/layout/site_order.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"

namespace ql {
namespace {

/// Makes the array take its positions from the table, and returns the last position plus one.
std::int64_t use_table(abi::ApplicationArray& array, const Geometry& geometry, const SiteTable& table,
                       std::int64_t half_length, Sites sites) {
  const Sites later = table.span(Sites::odd).end > table.span(Sites::even).end ? Sites::odd : Sites::even;
  const abi::Range first = table.span(opposite(later));
  const abi::Range second = table.span(later);
  if (half_length != 0 &&
      (half_length < first.end || half_length > second.begin || 2 * half_length < second.end))
    refuse("half_length={} does not part the table, whose parities lie from {} to {} and from {} to {}",
           half_length, first.begin, first.end - 1, second.begin, second.end - 1);

  array.positions = table.positions().data();
  if (sites == Sites::all) return std::max(second.end, 2 * half_length);
  if (!table.closed_up().empty()) {
    array.positions = table.closed_up().data();
    return volume(geometry.local) / 2;
  }
  // A frame of halo sites puts different gaps before the first even site and the first odd one, so the start
  // of the second half cannot be inferred.
  if (half_length == 0 && first.begin != 0)
    refuse(
        "the table begins with a gap, so it cannot tell where an array of one parity starts: give half_length");
  const std::int64_t start = half_length != 0 ? half_length : second.begin;
  array.starts[static_cast<int>(later) ^ parity_of(geometry.origin)] = -start;
  return std::max(half_length, sites == later ? second.end - start : first.end);
}

}  // namespace

LexicalOrder::LexicalOrder(const Coord& box, const AxisOrder& order) : box_(box) {
  std::int64_t step = 1;
  for (int place = axes - 1; place >= 0; --place) {
    steps_[order[place]] = step;
    step *= box[order[place]];
  }
}

Coord LexicalOrder::site(std::int64_t index) const {
  Coord x{};
  for (int axis = 0; axis < axes; ++axis) x[axis] = static_cast<int>(index / steps_[axis] % box_[axis]);
  return x;
}

SiteTable::SiteTable(const Geometry& geometry, const AxisOrder& order, std::span<const int> entries, int base)
    : positions_(entries.size()) {
  if (base != 0 && base != 1) refuse("base is {}, but must be 0 or 1", base);
  std::vector<int> sorted(entries.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::sort(sorted, {}, [&](int index) { return std::pair(entries[index], index); });
  const LexicalOrder lexical(geometry.local, order);
  const auto name = [&](int index) { return coord_text(lexical.site(index)); };
  const int least = entries[sorted.front()];
  if (least < base)
    refuse("the table puts local site {} at {}, below base={}", name(sorted.front()), least, base);
  const auto twice = std::ranges::adjacent_find(sorted, {}, [&](int index) { return entries[index]; });
  if (twice != sorted.end())
    refuse("the table puts both local sites {} and {} at {}", name(twice[0]), name(twice[1]), entries[*twice]);
  // Such a table seems to count from base + 1, and its last site would lie just past the end of the array.
  if (least == base + 1 && entries[sorted.back()] - base == std::ssize(entries))
    refuse("the table runs from {} to {}, which does not go with base={}", least, entries[sorted.back()], base);

  std::vector<int> places(entries.size());
  std::array<int, 2> counts{};
  for (const int index : sorted) {
    const int parity = static_cast<int>(geometry.parity(lexical.site(index)));
    positions_[index] = entries[index] - base;
    places[index] = counts[parity]++;
    if (places[index] == 0) spans_[parity].begin = positions_[index];
    spans_[parity].end = std::int64_t{positions_[index]} + 1;
  }
  if (spans_[0].begin < spans_[1].end && spans_[1].begin < spans_[0].end) closed_up_ = std::move(places);
}

SitePositions site_positions(const Geometry& geometry, const SiteOrder& order, Sites sites) {
  using enum SiteOrder::Kind;
  SitePositions positions;
  auto& [array, reach] = positions;
  const LexicalOrder numbering(geometry.local, order.axis_order);
  for (int axis = 0; axis < axes; ++axis) array.steps[axis] = numbering.index(along(axis));
  const std::int64_t half = volume(geometry.local) / 2;
  if (order.kind == table) {
    if (!order.table) refuse("the layout's sites are in the order of a table: give it to ql_layout_set_sites");
    reach = use_table(array, geometry, *order.table, order.half_length, sites);
  } else if (sites != Sites::all) {
    array.halving = 1;
    reach = half;
  } else if (order.kind == lexical) {
    reach = 2 * half;
  } else {
    array.halving = 1;
    array.starts[(order.kind == even_first ? 1 : 0) ^ parity_of(geometry.origin)] = half + order.padding;
    reach = 2 * half + order.padding;
  }
  return positions;
}

}  // namespace ql
