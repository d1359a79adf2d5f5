// The order of the sites in an application's array.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernels/abi/layout.hpp"
#include "lattice/geometry/geometry.hpp"

namespace ql {

/// An order of the four axes, the slowest first.
using AxisOrder = std::array<int, axes>;
constexpr AxisOrder x_fastest{3, 2, 1, 0};

/// Numbers the sites of a box lexically, with the axes in a given order. If any extent is even, sites 2 k and 2
/// k + 1 differ in parity, so index / 2 numbers the sites of either parity.
class LexicalOrder {
 public:
  LexicalOrder(const Coord& box, const AxisOrder& order);

  std::int64_t index(const Coord& x) const {
    return x[0] * steps_[0] + x[1] * steps_[1] + x[2] * steps_[2] + x[3] * steps_[3];
  }
  Coord site(std::int64_t index) const;

 private:
  Coord box_;
  std::array<std::int64_t, axes> steps_{};
};

/// A checked copy of an application's own table of the position of each site in its arrays.
class SiteTable {
 public:
  /// `entries` gives the position of each local site, with the sites in lexical order. Positions are counted
  /// from `base`, and may leave gaps.
  SiteTable(const Geometry& geometry, const AxisOrder& order, std::span<const int> entries, int base);

  /// The position of each site in an array of all sites, counted from 0.
  const std::vector<int>& positions() const { return positions_; }
  /// The position of each site among the sites of its parity, without gaps. The list is empty if all sites of
  /// one parity come before those of the other.
  const std::vector<int>& closed_up() const { return closed_up_; }

  /// The range from the first position of a parity's sites to just after the last.
  abi::Range span(Sites parity) const { return spans_[static_cast<int>(parity)]; }

 private:
  std::vector<int> positions_, closed_up_;
  std::array<abi::Range, 2> spans_{};
};

struct SiteOrder {
  enum class Kind { lexical, even_first, odd_first, table };

  Kind kind = Kind::lexical;
  AxisOrder axis_order = x_fastest;
  /// The number of spare sites at the end. With even_first or odd_first, there are as many between the parities
  /// too.
  std::int64_t padding = 0;
  std::shared_ptr<const SiteTable> table{};
  /// For a table that keeps the parities apart, the number of positions in each half, including spare ones. It
  /// is 0 if unknown.
  std::int64_t half_length = 0;
};

/// The position of each site in an array that holds one parity or both.
struct SitePositions {
  /// Only the members that give a site's position are set. They may point into the order's table.
  abi::ApplicationArray array{};
  /// The last position, plus one.
  std::int64_t reach = 0;
};

/// Refuses an order of the kind `table` that has no table.
SitePositions site_positions(const Geometry& geometry, const SiteOrder& order, Sites sites);

}  // namespace ql
