// The aggregates of multigrid: blocks of sites, each of which lies within one rank.
#pragma once

#include <optional>
#include <vector>

#include "lattice/field/field.hpp"

namespace ql {

/// How far a matrix couples sites.
struct Reach {
  /// The most steps along one axis.
  int steps;
  /// Whether it also crosses the edges and corners of a block.
  bool diagonals;
};

/// Returns the block that is given, or else the one nearest to 4^4. The block divides this rank's sites, and is
/// so large that the matrix reaches only neighbouring blocks. Refuses, with the reason, where that cannot be.
Coord choose_block(const Geometry& geometry, Reach reach, const std::optional<Coord>& given);

/// The blocks of a finer grid, which are the sites of a coarse one. The index of an aggregate is that of its
/// vector in a coarse field: the even ones come first, and either parity may end with a spare vector of zeros.
class Aggregates {
 public:
  /// The finer grid is the lattice itself unless another is given. Collective.
  Aggregates(Lattice& lattice, const Coord& block, const CoarseGrid* finer = nullptr)
      : lattice_(&lattice), block_(block), grid_(&lattice.coarse_grid(block, finer)) {}

  Lattice& lattice() const { return *lattice_; }
  const Coord& block() const { return block_; }
  const CoarseGrid& grid() const { return *grid_; }
  const Geometry& geometry() const { return grid_->geometry; }
  /// Whether every step between neighbours changes the parity.
  bool is_bipartite() const;

  /// The number of vectors in a coarse field, including any spare vector.
  int vectors() const { return static_cast<int>(grid_->tiling.vectors(Sites::all)); }
  /// The index of an aggregate on the rank that has this geometry.
  int index_of(const Coord& aggregate, const Geometry& rank) const;
  /// The index of the aggregate that holds a local site of the finer grid.
  int index_holding(const Coord& site) const { return index_of(image_of(site, block_), geometry()); }
  /// Calls `work` in parallel on this rank's aggregates.
  void for_each(FunctionRef<void(const Coord& aggregate, int index)> work) const;

  /// The offsets to which a matrix of this reach leads, with zero first. If the forward and backward steps
  /// along a short axis reach the same aggregate, only one of them is listed.
  std::vector<Coord> offsets(Reach reach) const;

  /// The shape of coarse fields that have `rows` numbers in each aggregate.
  FieldShape shape(int rows, int sources) const;

 private:
  Lattice* lattice_;
  Coord block_;
  const CoarseGrid* grid_;
};

}  // namespace ql
