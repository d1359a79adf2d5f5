// Linear algebra on quark fields.
#pragma once

#include "kernels/abi/backend.hpp"

namespace ql::abi {

/// One bit for each of the first max_masked_sources sources that a kernel need not compute, though it may. At
/// least one source is not idle.
using ConvergedSources = std::uint64_t;
constexpr int max_masked_sources = 64;

constexpr int max_terms = 3;

struct Term {
  const void* field;
  const double* coefficients;  ///< (re, im) per source. A term is not read where this is zero.
};

/// out = the sum of the terms, any of which may be out itself.
struct Update {
  void* out;
  int terms;
  Term term[max_terms];
};

/// left^dagger right
struct Product {
  const void* left;
  const void* right;
};

/// Where sums go: each is a complex vector of doubles, to which the kernel adds lane by lane.
struct Sums {
  double* lanes;  ///< [source][product]
  /// Doubles from one vector's sums to the next's: 0 to add all up, or enough to keep every site apart.
  std::int64_t stride;
  /// Unless this is 0, a device adds them all up with at most this many groups of threads, each in its own
  /// copy.
  int groups;
  std::int64_t group_stride;
};

/// Updates in their order, then products, all made on one vector before the next is touched.
struct FusedBlas {
  int components;  ///< Of a block: a spinor, a colour vector, or 1.
  int sources, ls;
  int update_count, product_count;
  const Update* updates;
  const Product* products;
  Sums sums;
  ConvergedSources converged;
};

/// Copies into another precision. A block is some runs of numbers, and `out` gets the start of each.
struct Convert {
  void* out;
  const void* in;
  int blocks, runs, out_run, in_run;
  /// Per vector of each field, of which the first `blocks` are copied.
  int out_blocks, in_blocks;
  /// 64-bit vectors per narrower one. If 2, they hold its first and its second half.
  int split;
};

/// The most sources that are mixed with one another.
constexpr int max_mixed = 32;

/// out_j = base_j + the sum over sources i of in_i matrix_ij. Any of the fields may be the same.
struct Mix {
  void* out;
  const void* base;  ///< May be null.
  const void* in;
  const void* matrix;  ///< [j][i] (re, im), in the precision of the fields.
};

/// Mixes in their order, then products, all made on one vector before the next is touched.
struct BlockBlas {
  int components;
  int sources, ls;
  int mix_count;
  const Mix* mixes;
  /// Unless it is null, sum [j][i] gets left_i^dagger right_j: of a field with itself, only for i <= j.
  Product gram;
  Sums sums;
};

struct BlasKernels {
  void (*run[precisions])(const FusedBlas&, Range vectors);
  /// In 64 and 32 bits.
  void (*run_block[precisions])(const BlockBlas&, Range vectors);
  /// [to][from], for different precisions. The range counts the narrower field's vectors.
  void (*convert[precisions][precisions])(const Convert&, Range vectors);
};

}  // namespace ql::abi
