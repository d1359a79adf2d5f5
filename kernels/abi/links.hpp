// Colour matrices, in 64 bits.
#pragma once

#include "kernels/abi/fattening.hpp"

namespace ql::abi {

/// A matrix that an operation reads.
struct Operand {
  static constexpr int far_link = -1, temporary = -2;

  /// A neighbour in the stencil table, or else one of the two values above.
  int place;
  /// The index of the matrix among those of the neighbour's site, of PathSum::far_links, or of the temporaries.
  int matrix;
  bool adjoint;
  /// Whether no earlier operation has read this matrix of this neighbour.
  bool is_new = false;
  /// The different matrices of neighbours that the operations read are numbered from zero.
  int number = 0;
};

constexpr int longest_path = 8, path_temporaries = longest_path;

/// temporary[target] = weight times the product of the factors, or that is added to it.
struct PathOperation {
  Operand factors[longest_path];
  int factor_count;
  /// If the factors are in SU(3), only two rows need to be multiplied out, and these give the third.
  int rows;
  int target;
  bool adds;
  double weight;
  /// The row of PathSum::slice_weights that takes the place of `weight`, or negative if none does.
  int slice_weights;
  /// The output that the target holds after this operation, or negative if it holds none yet.
  int output;
};

/// Each output matrix is a weighted sum of products of matrices from nearby sites, given as a list of
/// operations.
struct PathSum {
  StencilTable table;  ///< Its halo holds whole sites.
  void* out;
  const void* in;
  int outputs, inputs;  ///< Matrices per site.
  int output_rows;      ///< Only this many rows of each output are stored.
  int operation_count;
  const PathOperation* operations;  ///< In the back end's memory.
  /// Only ForceKernels::add_antihermitian uses these two.
  double keep, scale;
  /// If `classes` is not null, LinkKernels::path_sum passes over a vector unless classes[vector] has a bit in
  /// common with `wanted_classes`. The array is in the back end's memory.
  const std::uint8_t* classes;
  unsigned wanted_classes;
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

/// For each matrix X that a site has in `sums`, maps X into SU(N), and multiplies the site's link with the same
/// index by the result, from the left.
struct Rotate {
  void* links;
  const void* sums;
  int links_per_site, sums_per_site;
  double number;  ///< Each map says how it uses this.
  int live_lanes;
};

/// Except in quick_path_sum and staples, no multiply-add is fused, so that links evolve to the same bits on
/// every back end.
struct LinkKernels {
  void (*path_sum)(const PathSum&, Range steps);
  void (*quick_path_sum)(const PathSum&, Range steps);
  /// The map is the exponential of `number` times the traceless part of (X - X^dagger) / 2.
  void (*exponentiate)(const Rotate&, Range vectors);
  /// With Y = number + X, the map is Y (Y^dagger Y)^(-1/2), over the principal N-th root of its determinant. It
  /// is not finite if Y is singular.
  void (*project)(const Rotate&, Range vectors);
  void (*staples)(const StapleSweep&, Range steps);
  void (*unitarise)(const Unitarise&, Range vectors);
  void (*trace)(const Trace&, Range vectors);
  void (*pack)(const Pack&, Range records);
};

}  // namespace ql::abi
