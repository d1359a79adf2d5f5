// The transfer between one coarse grid and the next.
#pragma once

#include "solvers/multigrid/transfer.hpp"

namespace ql {

/// The block of the next grid: along each axis, the smallest prime factor of the number of sites that a rank
/// has, or 1.
Coord next_block(const Geometry& coarse);

/// Each near-null vector is split by chirality if it was on the grid above, so both grids have the same number
/// of rows, and P is a square matrix at each site of the finer one. Fine fields lie on all sites. The
/// constructor is collective.
class CoarseTransfer final : public Transfer {
 public:
  /// Takes the grid and the near-null vectors that the transfer above it gives.
  CoarseTransfer(const Transfer& above, const Coord& block);

  const Aggregates& aggregates() const override { return aggregates_; }
  int rows() const override { return rows_; }
  FieldShape fine_shape(int sources) const override { return finer_.shape(rows_, sources); }
  void restrict_to_coarse(FieldSpan coarse, FieldView fine) override {
    restriction_.apply(coarse, adjoints_, fine.data(), rows_);
  }
  void prolong(FieldSpan fine, FieldView coarse, Result result) override {
    prolongation_.apply(fine, matrices_, coarse.data(), rows_, result);
  }
  FieldView coarse_vectors() const override { return coarse_vectors_; }
  /// P itself, as a field on the finer grid with a source for each column.
  FieldView columns() const { return matrices_; }

 private:
  /// For each aggregate in turn, the indices of its sites on the finer grid.
  std::vector<int> members() const;
  /// For each site of the finer grid, the index of its aggregate.
  std::vector<int> owners() const;

  Aggregates finer_, aggregates_;
  int rows_;
  /// `matrices_` holds P at each site of the finer grid, and `adjoints_` holds at each aggregate P^dagger for
  /// all of its sites. Spare vectors have zeros.
  Field matrices_, adjoints_;
  Field coarse_vectors_;
  ListedProduct restriction_, prolongation_;
};

}  // namespace ql
