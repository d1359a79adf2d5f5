// The order of the sites in a host's array.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "lattice/geometry/geometry.hpp"

namespace ql {

/// Axes, the slowest first.
using AxisOrder = std::array<int, axes>;
constexpr AxisOrder x_fastest{3, 2, 1, 0};

/// Counts the sites of a box in one order of the axes. If any extent is even, sites 2 k and 2 k + 1 differ in
/// parity, so half the count numbers the sites of either.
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

/// A host's own list of where each site lies, checked and copied.
class SiteTable {
 public:
  /// One entry per local site in lexical order, counted from `base`. There may be gaps.
  SiteTable(const Geometry& geometry, const AxisOrder& order, std::span<const int> entries, int base);

  /// In an array of all sites.
  const std::vector<int>& positions() const { return positions_; }
  /// Each site's place among those of its parity. Empty if the parities lie apart.
  const std::vector<int>& closed_up() const { return closed_up_; }

  /// From the first position of a parity's sites to just after the last.
  struct Span {
    std::int64_t begin = std::numeric_limits<std::int64_t>::max(), end = 0;
  };
  Span span(Sites parity) const { return spans_[static_cast<int>(parity)]; }

 private:
  std::vector<int> positions_, closed_up_;
  std::array<Span, 2> spans_{};
};

struct SiteOrder {
  enum class Kind { lexical, even_first, odd_first, table };

  Kind kind = Kind::lexical;
  AxisOrder axis_order = x_fastest;
  /// Spare sites at the end, and with even_first or odd_first between the parities too.
  std::int64_t padding = 0;
  std::shared_ptr<const SiteTable> table{};
  /// Of a table that keeps the parities apart: the positions in each half, spare ones included. 0 if unknown.
  std::int64_t half_length = 0;
};

/// Where each site lies in an array of one parity or of both.
class SitePositions {
 public:
  /// Refuses an order that lacks its table.
  SitePositions(const Geometry& geometry, const SiteOrder& order, Sites sites);

  /// Of a local site that the array holds.
  std::int64_t operator()(const Coord& x) const {
    const std::int64_t index = lexical_.index(x);
    return (positions_ != nullptr ? positions_[index] : index >> halving_) + starts_[parity_of(x)];
  }
  /// The last position, plus one.
  std::int64_t reach() const { return reach_; }

 private:
  void use_table(const Geometry& geometry, std::int64_t half_length, Sites sites);

  LexicalOrder lexical_;
  std::shared_ptr<const SiteTable> table_;
  const int* positions_ = nullptr;
  int halving_ = 0;
  /// By the parity of local coordinates.
  std::array<std::int64_t, 2> starts_{};
  std::int64_t reach_ = 0;
};

}  // namespace ql
