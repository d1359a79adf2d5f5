// The Galerkin operator P^dagger A P.
#pragma once

#include "solvers/krylov/linear_map.hpp"
#include "solvers/multigrid/coarse_stencil.hpp"
#include "solvers/multigrid/prolongator.hpp"

namespace ql {

/// Everything here is collective.
class CoarseOperator {
 public:
  /// Costs an application of `fine` for each offset and row.
  CoarseOperator(Prolongator& prolongator, LinearMap fine, Reach reach);

  const Aggregates& aggregates() const { return aggregates_; }
  int rows() const { return rows_; }
  /// Zero comes first.
  const std::vector<Coord>& offsets() const { return offsets_; }
  /// With a source for each column of each offset.
  FieldView matrices() const { return matrices_; }
  std::int64_t dimension() const { return rows_ * volume(aggregates_.geometry().global); }

  void apply(FieldSpan out, FieldView in) { stencil_.apply(out, matrices_, in); }
  /// As a LinearMap.
  auto map() {
    return [this](FieldSpan out, FieldView in, const Fused& blas) {
      return unfused(blas, [&] { apply(out, in); });
    };
  }

 private:
  /// exp(i q . x), for the wave vector q that goes with an offset.
  Complex wave(const Coord& offset, const Coord& x) const;
  void probe(Prolongator& prolongator, LinearMap fine);
  void unmix();

  Aggregates aggregates_;
  int rows_;
  std::vector<Coord> offsets_;
  Field matrices_;
  CoarseStencil stencil_;
};

}  // namespace ql
