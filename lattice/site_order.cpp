#include "lattice/site_order.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"

namespace ql {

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
    : whole_(entries.size()), halves_(entries.size()) {
  if (base != 0 && base != 1) refuse("base is {}, but must be 0 or 1", base);
  std::vector<int> sorted(entries.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::stable_sort(sorted, {}, [&](int index) { return entries[index]; });
  const LexicalOrder lexical(geometry.local, order);
  const auto name = [&](int index) { return coord_text(lexical.site(index)); };
  const int least = entries[sorted.front()];
  if (least < base)
    refuse("the table puts local site {} at {}, below base={}", name(sorted.front()), least, base);
  const auto twice = std::ranges::adjacent_find(sorted, {}, [&](int index) { return entries[index]; });
  if (twice != sorted.end())
    refuse("the table puts both local sites {} and {} at {}", name(twice[0]), name(twice[1]), entries[*twice]);
  // The last site would lie just past the end of the array.
  if (least == base + 1 && entries[sorted.back()] - base == std::ssize(entries))
    refuse("the table runs from {} to {}, which does not go with base={}", least, entries[sorted.back()], base);

  // Parities that lie apart keep their gaps; mixed ones are closed up.
  const auto parity = [&](int index) { return static_cast<int>(geometry.parity(lexical.site(index))); };
  const auto is_first = [&](int index) { return parity(index) == parity(sorted.front()); };
  const bool apart = std::ranges::is_partitioned(sorted, is_first);
  const int second_start = entries[sorted[sorted.size() / 2]] - least;
  for (const int index : sorted) {
    whole_[index] = entries[index] - base;
    std::int64_t& reach = reaches_[parity(index)];
    halves_[index] = apart ? whole_[index] - (is_first(index) ? 0 : second_start) : static_cast<int>(reach);
    reach = std::int64_t{halves_[index]} + 1;
  }
  reaches_[static_cast<int>(Sites::all)] = std::int64_t{whole_[sorted.back()]} + 1;
}

SitePositions::SitePositions(const Geometry& geometry, const SiteOrder& order, Sites sites)
    : lexical_(geometry.local, order.axis_order), table_(order.table) {
  using enum SiteOrder::Kind;
  const std::int64_t half = volume(geometry.local) / 2;
  if (order.kind == table) {
    if (!table_) refuse("the layout's sites are in the order of a table: give it to ql_layout_set_sites");
    positions_ = table_->positions(sites).data();
    reach_ = table_->reach(sites);
  } else if (sites != Sites::all) {
    halving_ = 1;
    reach_ = half;
  } else if (order.kind == lexical) {
    reach_ = 2 * half;
  } else {
    halving_ = 1;
    starts_[(order.kind == even_first ? 1 : 0) ^ parity_of(geometry.origin)] = half + order.padding;
    reach_ = 2 * half + order.padding;
  }
}

}  // namespace ql
