// Products of dense matrices: batched products, and the transfers and coarse stencil of multigrid.
#pragma once

#include "kernels/abi/stencil.hpp"

namespace ql::abi {

/// out = left right, in each lane at each vector of three fields whose blocks are [row][column].
struct MatrixProduct {
  void* out;
  const void* left;
  const void* right;
  int rows, columns, inner;
};

/// Restricts a field to its weights in a basis, or prolongs the weights to a field. Each lane has its own
/// weights, which all the vectors of the range share.
///
/// The numbers that one source or one basis vector has at a site are cut into pieces, which belong to the
/// chiralities in turn.
struct Transfer {
  void* field;                  ///< [vector][source][piece][number]
  const void* basis;            ///< [vector][basis vector][piece][number]
  void* weights;                ///< [chirality][basis vector][source]
  const std::int32_t* vectors;  ///< The vector of each step. A spare entry follows, for prefetching.
  int sources, basis_vectors, chiralities, pieces, piece_size;
  bool adds;  ///< Whether to add to the result's old value.
};

/// out(site) = the sum over the offsets of matrix(site, offset) in(neighbour).
///
/// A vector of a coarse field is one site, and its lanes hold a column: `height` complex vectors, with zeros
/// past the first `rows` numbers. A field is [site][source][column], and a square matrix is `rows` columns.
struct CoarseProduct {
  /// The halo holds whole sites, and there are no phases. If neighbours_per_step is 0, all steps share one list
  /// of `offsets` neighbours.
  StencilTable table;
  void* out;
  const void* matrices;  ///< [site][offset]
  const void* in;
  int offsets, rows, height, sources;
  bool adds;
};

struct MatrixKernels {
  /// These kernels exist only in 64 and 32 bits.
  void (*multiply[precisions])(const MatrixProduct&, Range vectors);
  // The remaining kernels work in 32 bits.
  /// weights = basis^dagger field
  void (*restrict_to_coarse)(const Transfer&, Range steps);
  /// field = basis weights
  void (*prolong)(const Transfer&, Range steps);
  void (*coarse)(const CoarseProduct&, Range steps);
  /// Packs whole sites of a coarse field, for which `blocks` counts the complex vectors.
  void (*pack_coarse)(const Pack&, Range records);
};

}  // namespace ql::abi
