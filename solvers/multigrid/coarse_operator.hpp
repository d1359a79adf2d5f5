// A matrix on a coarse grid, which joins each aggregate to some of its neighbours.
#pragma once

#include "solvers/krylov/linear_map.hpp"
#include "solvers/multigrid/transfer.hpp"

namespace ql {

/// Everything here is collective.
class CoarseOperator {
 public:
  /// The new operator is zero. The functions of galerkin.hpp give operators with their values.
  CoarseOperator(const Transfer& transfer, Reach reach)
      : aggregates_(transfer.aggregates()),
        rows_(transfer.rows()),
        offsets_(aggregates_.offsets(reach)),
        matrices_(aggregates_.lattice(), transfer.coarse_shape(rows_ * static_cast<int>(offsets_.size()))),
        stencil_(aggregates_, offsets_, rows_) {}

  const Aggregates& aggregates() const { return aggregates_; }
  int rows() const { return rows_; }
  /// The offset zero comes first.
  const std::vector<Coord>& offsets() const { return offsets_; }
  /// This field has a source for each column of each offset.
  FieldSpan matrices() const { return matrices_; }
  std::int64_t dimension() const { return rows_ * volume(aggregates_.geometry().global); }

  void apply(FieldSpan out, FieldView in) { stencil_.apply(out, matrices_, in); }
  /// The operator as a LinearMap.
  auto map() {
    return [this](FieldSpan out, FieldView in, const Fused& blas) {
      return unfused(blas, [&] { apply(out, in); });
    };
  }

 private:
  Aggregates aggregates_;
  int rows_;
  std::vector<Coord> offsets_;
  Field matrices_;
  CoarseStencil stencil_;
};

}  // namespace ql
