// The order of the sites in a host's array.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "lattice/geometry.hpp"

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

  /// In an array of these sites.
  const std::vector<int>& positions(Sites sites) const { return sites == Sites::all ? whole_ : halves_; }
  /// The last position, plus one.
  std::int64_t reach(Sites sites) const { return reaches_[static_cast<int>(sites)]; }

 private:
  std::vector<int> whole_, halves_;
  std::array<std::int64_t, 3> reaches_{};
};

struct SiteOrder {
  enum class Kind { lexical, even_first, odd_first, table };

  Kind kind = Kind::lexical;
  AxisOrder axis_order = x_fastest;
  /// Spare sites at the end, and with even_first or odd_first between the parities too.
  std::int64_t padding = 0;
  std::shared_ptr<const SiteTable> table{};
};

/// Where each site lies in an array of one parity or of both.
class SitePositions {
 public:
  /// Refuses an order that lacks its table.
  SitePositions(const Geometry& geometry, const SiteOrder& order, Sites sites);

  /// Of a local site that the array holds.
  std::int64_t operator()(const Coord& x) const {
    const std::int64_t index = lexical_.index(x);
    return positions_ != nullptr ? positions_[index] : (index >> halving_) + starts_[parity_of(x)];
  }
  /// The last position, plus one.
  std::int64_t reach() const { return reach_; }

 private:
  LexicalOrder lexical_;
  std::shared_ptr<const SiteTable> table_;
  const int* positions_ = nullptr;
  int halving_ = 0;
  /// By the parity of local coordinates.
  std::array<std::int64_t, 2> starts_{};
  std::int64_t reach_ = 0;
};

}  // namespace ql
