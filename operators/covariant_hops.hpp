// A weighted sum of covariant shifts, which act on colour and leave the spin alone.
#pragma once

#include <optional>

#include "gauge/matrix_field.hpp"
#include "lattice/blas/fused_blas.hpp"
#include "lattice/field/slices.hpp"
#include "lattice/field/workspace.hpp"
#include "operators/neighbourhoods.hpp"

namespace ql {

/// The term weight U(x, x + distance step) psi(x + distance step), where U is the straight product of links.
struct Hop {
  int direction;
  Complex weight = 1;
  int distance = 1;
};

/// The six hops of the Laplacian in space. The forward one along axis i has the factor exp(-i k_i distance),
/// and the backward one its conjugate. k is in units of 2 pi / L.
std::vector<Hop> spatial_hops(const Geometry& geometry, int distance = 1, const std::array<double, 3>& k = {});

/// The fields are spinors or colour vectors on all sites, in 64 or 32 bits. No hop touches a boundary in time.
/// Everything here is collective.
class CovariantHops {
 public:
  /// Keeps a copy of what it needs of the links.
  CovariantHops(MatrixView links, const std::vector<Hop>& hops, const BoundaryPhases& boundary);

  /// The map on_in + on_hops (sum of the hops).
  struct Combination {
    double on_in, on_hops;
  };

  /// `out` must not be `in`.
  Sums apply(FieldSpan out, FieldView in, Combination map = {0, 1}, const Fused& blas = {});

  /// Applies a map of spatial hops several times, in place. With a `time`, only that slice is changed.
  void repeat(FieldSpan field, Combination map, int times, std::optional<int> time = {});

 private:
  class Sweep;

  Lattice& lattice_;
  std::vector<Coord> offsets_;
  Field links_;
  std::optional<Field> narrow_links_;
  Neighbourhoods neighbourhoods_;
  Workspace workspace_{lattice_};
};

}  // namespace ql
