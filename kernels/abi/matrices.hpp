// Products of dense matrices: batched products, and the transfers and coarse stencil of multigrid.
#pragma once

#include "kernels/abi/wilson.hpp"

namespace ql::abi {

/// out = left right, in each lane at each vector of three fields whose blocks are [row][column].
struct MatrixProduct {
  void* out;
  const void* left;
  const void* right;
  int rows, columns, inner;
};

/// Restricts a field to its weights in a basis, or prolongs the weights to a field. A bundle is a set of
/// vectors whose lanes lie in the same aggregates, so that each lane has one set of weights for the whole
/// bundle.
///
/// The numbers that one source or one basis vector has at a site are cut into pieces, which belong to the
/// chiralities in turn.
struct Transfer {
  void* field;        ///< [vector][source][piece][number]
  const void* basis;  ///< [vector][basis vector][piece][number]
  void* weights;      ///< Scratch memory: [bundle][chirality][basis vector][source]
  /// A coarse field as CoarseProduct describes it, with a row for each chirality and basis vector.
  void* coarse;
  /// The vectors of one bundle after another, with a spare entry for prefetching, and where each bundle starts.
  const std::int32_t *vectors, *first_vectors;
  /// [bundle][lane]: the aggregate of each lane, which is negative for a spare lane.
  const std::int32_t* aggregates;
  /// The lanes of one aggregate after another, as indices into `aggregates`, and where each aggregate starts.
  const std::int32_t *members, *first_members;
  int sources, basis_vectors, chiralities, pieces, piece_size;
  int width;  ///< The numbers of a lane that lie side by side in the field and the basis.
  /// The basis vectors that take part. Prolongation may leave out those whose weights are zero.
  int first_used, used;
  bool adds;  ///< Whether prolongation adds to the field's old value.
  /// Whether source j has weights only on the basis vectors up to j. The field may then be the basis itself.
  bool triangular;
};

/// One term of a Galerkin product P^dagger M P, on the bundles of one parity. P has a column for each chirality
/// of each basis vector, and `transfer` has a source for each column. The term is
///
///   diagonal_weight * (the Hermitian diagonal term) + the forward hops from the sites that `lanes` selects.
struct GalerkinTerm {
  Transfer transfer;
  double diagonal_weight;
  const LaneMask* lanes;  ///< [vector][axis], with the vectors counted within the parity.
  /// The index of the parity's first vector in a field on all sites.
  std::int64_t first_vector;
};

/// M = diagonal + hopping H, as it acts on the basis vectors of P.
struct WilsonOnBasis {
  /// The table covers all sites, and its halo holds whole spinors.
  WilsonStencil stencil;
  const std::int32_t* steps;  ///< The step of each vector.
  DiagonalTerm diagonal;
  double hopping;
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
  const void* matrices;  ///< [site][offset]. In 16 bits, each matrix is one block.
  const void* in;
  int offsets, rows, height, sources;
  bool adds;
};

struct MatrixKernels {
  /// These kernels exist only in 64 and 32 bits.
  void (*multiply[precisions])(const MatrixProduct&, Range vectors);
  // The remaining kernels work in 32 bits.
  /// weights = basis^dagger field
  void (*restrict_to_lanes)(const Transfer&, Range bundles);
  /// Adds the weights of each aggregate's lanes to the coarse field.
  void (*add_lanes)(const Transfer&, Range aggregates);
  /// field = basis coarse
  void (*prolong)(const Transfer&, Range bundles);
  /// weights = P^dagger (a term of M) P
  void (*galerkin_to_lanes)(const GalerkinTerm&, const WilsonOnBasis&, Range bundles);
  /// Packs whole spinors.
  void (*pack_basis)(const Pack&, Range records);
  /// The precision is that of the matrices, which is 32 or 16 bits.
  void (*coarse[precisions])(const CoarseProduct&, Range steps);
  /// Packs whole sites of a coarse field, for which `blocks` counts the complex vectors.
  void (*pack_coarse)(const Pack&, Range records);
};

}  // namespace ql::abi
