// The small dense matrices of a multigrid set-up, of which there is one at each site of a coarse grid. One
// thread takes an item of the range. The fields have 32 bits, and the arithmetic has 64.
#pragma once

#include "kernels/abi/backend.hpp"

namespace ql::abi {

/// The sources of a coarse field, from one of them on, as the columns of a matrix at each site.
struct SiteMatrices {
  void* data;
  /// The distances in floats from one site to the next, and from one column to the next.
  std::int64_t site_step, column_step;
  int lanes;
  bool interleaved;
};

/// Room for complex doubles. That of an item begins `step` numbers after that of the one before.
struct ItemScratch {
  void* numbers;
  std::int64_t step;
};

/// The indices below `half` belong to the upper chirality. An item is a site times `columns`, plus a column.
///
///   out_ij = scale (in_ij, or conj(in_ji) for the adjoint) + delta_ij (added, or its conjugate if j >= half)
struct PlaceMatrices {
  SiteMatrices out, in;  ///< The data of `in` may be null, which stands for zero.
  int rows, columns, half;
  bool adjoint;
  /// The scale is the first for i and j of the same chirality, and otherwise the second.
  double scales[2], added[2];
  /// Unless this is null, it gives for each site the column of `out` at which its matrix begins.
  const std::int32_t* first_columns;
  std::int64_t spare;  ///< This site is left alone.
};

/// Inverts in place, with a search for pivots. It needs scratch for rows (rows + 1) numbers.
struct InvertMatrices {
  SiteMatrices matrices;
  int rows;
  std::int64_t spare;
  ItemScratch scratch;
};

/// A pass of orthonormalisation. An item is a site times `chiralities`, plus a chirality. For its n by n Gram
/// matrix G = R^dagger R, `gram` becomes R^-1, and `weights` becomes R weights. It needs scratch for n (n + 1)
/// numbers.
struct FactoriseGrams {
  SiteMatrices gram, weights;
  int n, chiralities;
  /// If |G - 1| exceeds `defect_limit`, the diagonal of G is first raised by this fraction.
  double defect_limit, shift;
  bool starts;      ///< Whether the old weights are taken as the identity.
  double* defects;  ///< Gets |G - 1| for each item.
  std::int64_t spare;
  ItemScratch scratch;
};

/// Orthonormalises n columns of each chirality over the members of each aggregate of the next grid. An item is
/// such an aggregate times `chiralities`, plus a chirality. It needs scratch for member_count n n numbers.
struct OrthonormaliseMembers {
  SiteMatrices vectors;
  /// The results go to the diagonal blocks of `basis` at each member, and their adjoints to those of `adjoints`
  /// at the aggregate, one member after another.
  SiteMatrices basis, adjoints;
  const std::int32_t* members;  ///< [aggregate][member]
  int member_count, n, chiralities;
  std::int64_t spare;
  ItemScratch scratch;
};

/// An item is a run of sites. It gets the upper triangle of the sum of their A^dagger A.
struct SumGrams {
  SiteMatrices matrices;
  int rows, columns;
  std::int64_t sites, sites_per_item;
  void* sums;  ///< [item][column][row], in complex doubles.
};

constexpr int most_mixed_blocks = 128;

/// The columns of a site form `count` blocks B_k of `width` columns, and B_j becomes the sum over k of
/// conj(phase_k) B_k matrix_kj. An item is a site times `width`, plus a column.
struct MixBlocks {
  SiteMatrices blocks;
  SiteMatrices phases;  ///< One row. If its data are null, all phases are one.
  int rows, count, width;
  const void* matrix;  ///< [k][j], in complex doubles.
};

struct SiteMatrixKernels {
  void (*place)(const PlaceMatrices&, Range items);
  void (*invert)(const InvertMatrices&, Range sites);
  void (*factorise_grams)(const FactoriseGrams&, Range items);
  void (*orthonormalise_members)(const OrthonormaliseMembers&, Range items);
  void (*sum_grams)(const SumGrams&, Range items);
  void (*mix_blocks)(const MixBlocks&, Range items);
};

}  // namespace ql::abi
