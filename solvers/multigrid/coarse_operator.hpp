// The Galerkin operator P^dagger A P.
#pragma once

#include "solvers/krylov/linear_map.hpp"
#include "solvers/multigrid/transfer.hpp"

namespace ql {

/// Everything here is collective.
class CoarseOperator {
 public:
  /// Building the operator costs one application of `fine` for each offset and row.
  CoarseOperator(Transfer& transfer, LinearMap fine, Reach reach);

  const Aggregates& aggregates() const { return aggregates_; }
  int rows() const { return rows_; }
  /// The offset zero comes first.
  const std::vector<Coord>& offsets() const { return offsets_; }
  /// This field has a source for each column of each offset.
  FieldView matrices() const { return matrices_; }
  std::int64_t dimension() const { return rows_ * volume(aggregates_.geometry().global); }

  void apply(FieldSpan out, FieldView in) { stencil_.apply(out, matrices_, in); }
  /// The operator as a LinearMap.
  auto map() {
    return [this](FieldSpan out, FieldView in, const Fused& blas) {
      return unfused(blas, [&] { apply(out, in); });
    };
  }

 private:
  /// exp(i q . x), for the wave vector q that goes with an offset.
  Complex wave(const Coord& offset, const Coord& x) const;
  void probe(Transfer& transfer, LinearMap fine);
  void unmix();

  Aggregates aggregates_;
  int rows_;
  std::vector<Coord> offsets_;
  Field matrices_;
  CoarseStencil stencil_;
};

}  // namespace ql
