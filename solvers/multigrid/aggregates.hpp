// The coarse lattice: blocks of sites, each within one rank.
#pragma once

#include <optional>
#include <vector>

#include "lattice/field/field.hpp"

namespace ql {

/// Which way a matrix couples sites.
struct Reach {
  /// The most steps along one axis.
  int steps;
  /// Whether it also crosses the edges and corners of a block.
  bool diagonals;
};

/// The block that is given, or else the one nearest to 4^4. It divides this rank's sites, and leaves the matrix
/// only neighbouring blocks to reach. Refuses, with the reason, where that cannot be.
Coord choose_block(const Geometry& geometry, Reach reach, const std::optional<Coord>& given);

/// An aggregate's slot is its place in a coarse field: the even ones, then the odd. Either half may end with a
/// spare slot, which holds zeros.
class Aggregates {
 public:
  Aggregates(Lattice& lattice, const Coord& block);

  Lattice& lattice() const { return *lattice_; }
  const Coord& block() const { return block_; }
  /// Counted in blocks.
  const Geometry& geometry() const { return geometry_; }
  /// Whether every step between neighbours changes the parity.
  bool is_bipartite() const;

  int slots() const { return 2 * half_; }
  /// On the rank with this geometry.
  int slot_of(const Coord& aggregate, const Geometry& rank) const;
  int slot_of_site(const Coord& site) const;
  /// Calls `work` in parallel on this rank's aggregates.
  void for_each(FunctionRef<void(const Coord& aggregate, int slot)> work) const;

  /// Where a matrix of this reach leads, with zero first. Steps that meet round a short axis count once.
  std::vector<Coord> offsets(Reach reach) const;

  /// Of coarse fields with this many numbers to an aggregate.
  FieldShape shape(int rows, int sources) const;

 private:
  Lattice* lattice_;
  Coord block_;
  Geometry geometry_;
  int half_;
};

}  // namespace ql
