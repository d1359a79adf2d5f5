// Turns sums of paths into a short list of matrix products, by taking out the links that paths share at either
// end.
//
// The six plaquettes of a link's force all begin with that link, so they take 13 products in place of 18. With
// rectangles the force takes 63 in place of 108, or 51 if the products of two links in a row are stored.
#pragma once

#include "gauge/paths.hpp"

namespace ql {

/// The list depends only on the paths and the whole lattice, so every rank and back end rounds alike.
struct FactoredPaths {
  FactoredPaths(const std::vector<PathSum>& sums, const Geometry& geometry, const Shortcuts& shortcuts = {});

  std::vector<abi::PathOperation> operations;
  /// The offsets at which the operations read. Zero is always included. It makes the stencil read all sites,
  /// which is what a link field holds.
  std::vector<Coord> offsets{Coord{}};
  /// The rows to which PathOperation::slice_weights refers, each with a weight for every time slice.
  std::vector<std::vector<double>> rows;
};

}  // namespace ql
