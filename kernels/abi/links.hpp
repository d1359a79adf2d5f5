// Colour matrices, in 64 bits.
#pragma once

#include "kernels/abi/stencil.hpp"

namespace ql::abi {

struct Factor {
  int neighbour;  ///< If this is negative, the factor is one of PathSum::far_links.
  int matrix;     ///< The index of the matrix among those of the neighbour's site.
  bool adjoint;
};

constexpr int max_factors = 8;

struct Path {
  int output;  ///< The paths of one output follow one another.
  double weight;
  /// The row of PathSum::slice_weights that takes the place of `weight`, or negative if none does.
  int slice_weights;
  int length;
  Factor factor[max_factors];
};

/// Each output matrix is a weighted sum of products of matrices from nearby sites.
struct PathSum {
  StencilTable table;  ///< Its halo holds whole sites.
  void* out;
  const void* in;
  int outputs, inputs;  ///< Matrices per site.
  int output_rows;      ///< Only this many rows of each output are stored.
  int path_count;
  const Path* paths;
  /// The remaining members serve boundaries in time. All three are in the back end's memory.
  /// [vector][axis]: the local coordinates of lane 0 of the output.
  const std::int32_t* first_sites;
  /// [local t of lane 0][row]: vectors whose real parts are the weights of the lanes.
  const void* slice_weights;
  int weight_rows;
  /// The three spatial links of a Schroedinger-functional boundary beyond the last time slice, in every lane.
  const void* far_links;
};

/// Sums the traces of all the matrices.
struct Trace {
  const void* in;
  int matrices;
  Sums sums;
};

/// How any matrix X is turned into one of SU(N).
enum class ToGroup {
  /// The exponential of the traceless part of (X - X^dagger) / 2.
  exponential,
  /// X (X^dagger X)^(-1/2), over the principal N-th root of its determinant. Not finite if X is singular.
  projection,
};

/// For each matrix X that a site has in `sums`, maps offset + scale X into SU(N), and multiplies the site's
/// link with the same index by the result, from the left.
struct Rotate {
  void* links;
  const void* sums;
  int links_per_site, sums_per_site;
  double offset, scale;
  ToGroup map;
  int live_lanes;
};

/// No multiply-add is fused, so that links evolve to the same bits on every back end.
struct LinkKernels {
  void (*path_sum)(const PathSum&, Range steps);
  void (*rotate)(const Rotate&, Range vectors);
  void (*trace)(const Trace&, Range vectors);
  void (*pack)(const Pack&, Range records);
};

}  // namespace ql::abi
