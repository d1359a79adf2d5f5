// Products of coarse fields with a matrix for each aggregate and offset, across ranks.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "kernels/abi/matrices.hpp"
#include "solvers/multigrid/aggregates.hpp"

namespace ql {

/// The kernel's arguments for these fields, without a plan. Matrices are a coarse field with a source for each
/// column of each leg.
abi::CoarseProduct coarse_product(FieldSpan out, FieldView matrices, const void* in, int rows);

class CoarseStencil {
 public:
  /// With one parity for a target, all offsets are zero, or all change the parity.
  CoarseStencil(const Aggregates& aggregates, const std::vector<Coord>& offsets, int rows,
                Sites target = Sites::all);

  /// out(a) = the sum over offsets of matrices(a, offset) in(a + offset). Collective.
  void apply(FieldSpan out, FieldView matrices, FieldView in);

 private:
  /// From the rank at a displacement, and to the one opposite.
  struct Traffic {
    Coord displacement;
    std::vector<int> sent;
    int received;
  };

  /// The places in a field that a rank needs from the one at `displacement`, rising.
  std::vector<int> needs(const Geometry& rank, const Coord& displacement) const;
  Geometry rank_at(const Geometry& rank, const Coord& displacement) const;
  /// Zero along the axes that wrap round within a rank.
  Coord displacement_of(const Coord& aggregate) const;
  bool is_target(const Geometry& rank, const Coord& aggregate) const;
  /// In a field on one parity or both, of an aggregate that may lie on a neighbour of `rank`.
  int place_of(const Geometry& rank, const Coord& aggregate) const;
  void make_table();

  Aggregates aggregates_;
  std::vector<Coord> offsets_;
  int rows_;
  Sites target_;
  std::vector<Traffic> traffic_;
  std::vector<std::int32_t> sites_, neighbours_;
  std::vector<PartSteps> parts_;
  /// By the bytes of an aggregate.
  std::map<std::size_t, std::unique_ptr<HaloExchange>> exchanges_;
};

}  // namespace ql
