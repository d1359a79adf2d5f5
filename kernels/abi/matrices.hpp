// Products of dense matrices: batches of them, and those of multigrid.
#pragma once

#include "kernels/abi/backend.hpp"

namespace ql::abi {

/// out = left right, in each lane at each vector of three fields whose blocks are [row][column].
struct MatrixProduct {
  void* out;
  const void* left;
  const void* right;
  int rows, columns, inner;
};

/// Between a field and its weights in a basis, lane by lane, over some vectors that share those weights.
///
/// What one source or basis vector has at a site is cut into pieces, which belong to the chiralities in turn.
struct Transfer {
  void* field;                  ///< [vector][source][piece][number]
  const void* basis;            ///< [vector][basis vector][piece][number]
  void* weights;                ///< [chirality][basis vector][source]
  const std::int32_t* vectors;  ///< Of each step. They end with a spare one, to look ahead into.
  int sources, basis_vectors, chiralities, pieces, piece_size;
  bool adds;  ///< Whether to add to the result's old value.
};

/// out(site) = the sum over legs of matrix(site, leg) in(neighbour).
///
/// The lanes of a coarse field hold a column: `height` complex vectors, with zeros past the first `rows`
/// numbers. A field is [site][source][column], and a square matrix is `rows` columns.
struct CoarseProduct {
  void* out;
  const void* matrices;  ///< [site][leg]
  const void* in;
  const void* halo;
  const std::int32_t* sites;       ///< What each step writes.
  const std::int32_t* neighbours;  ///< [step][leg]: a site of `in`, or the complement of one of `halo`.
  int directions, rows, height, sources;
  bool adds;
};

struct MatrixKernels {
  /// In 64 and 32 bits.
  void (*multiply[precisions])(const MatrixProduct&, Range vectors);
  // The rest are in 32 bits.
  /// weights = basis^dagger field
  void (*restrict_to_coarse)(const Transfer&, Range steps);
  /// field = basis weights
  void (*prolong)(const Transfer&, Range steps);
  void (*coarse)(const CoarseProduct&, Range steps);
};

}  // namespace ql::abi
