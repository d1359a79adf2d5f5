// Linear algebra on quark fields.
#pragma once

#include "kernels/abi/backend.hpp"

namespace ql::abi {

/// One bit for each source that a kernel need not compute, though it may. Only the first max_masked_sources can
/// be marked, and at least one source is not.
using ConvergedSources = std::uint64_t;
constexpr int max_masked_sources = 64;

constexpr int max_terms = 8;

/// A field with one coefficient for each source. The field is not read for a source whose coefficient is zero.
struct Term {
  const void* field;
  /// The coefficients, if an earlier kernel has left them in a device's memory. Otherwise this is null, and
  /// they are those of the list from number `first` on.
  const double* on_device;
  int first;
};

/// Turns finished sums into the coefficients of a later kernel. For each source,
/// out = numerator / (weights[0] sum 0 + weights[1] sum 1), or zero if that cannot be divided safely.
struct Quotients {
  double* out;
  double* out_on_cpu;        ///< A device writes a copy of its results here, in its staging memory.
  const double* numerators;  ///< (re, im) for each source, in the CPU's memory.
  const double* sums;        ///< [source][product] (re, im)
  int products;
  double weights[2];  ///< A sum whose weight is zero need not exist.
  bool are_real;      ///< Whether the imaginary parts of the sums are only rounding errors, and are dropped.
};

/// Finishes a device's sums. It joins the terms of each in a fixed order, and leaves zeros in their place.
struct Totals {
  double* terms;  ///< [sum][term] (re, im)
  std::int64_t terms_per_sum;
  Joining joining;
  /// The totals go to `out` for later kernels, and to `out_on_cpu`, in the staging memory, for the CPU.
  double *out, *out_on_cpu;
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

/// Where a kernel adds up its sums, which are numbered [source][product]. A place holds one complex vector of
/// doubles for each sum, unless its lanes are joined.
///
/// On a CPU each vector of the field has a place, or all share one. On a device each slice in s has a place
/// too, so that no two groups of threads add to the same number.
struct Sums {
  double* first;
  /// The distances in doubles from one place to the next, and from one sum to the next.
  std::int64_t place_stride, sum_stride;
  int places_per_vector;
  /// Unless this is 0, a device first adds up so many lanes, and a place holds one complex number for each sum.
  int joined_lanes;
};

/// A list of updates, followed by inner products. All are made on one vector before the next is touched.
struct FusedBlas {
  int components;  ///< The numbers in a block: those of a spinor or a colour vector, or 1.
  int sources, ls;
  int update_count, product_count, coefficient_count;
  const Update* updates;
  const Product* products;
  const double* coefficients;  ///< (re, im)
  Sums sums;
  ConvergedSources converged;
};

/// Copies a field into another precision. A block consists of some runs of numbers, such as links, and `out`
/// gets the start of each run.
struct Convert {
  void* out;
  const void* in;
  int blocks, runs, out_run, in_run;
  /// The blocks in a vector of each field. Only the first `blocks` are copied.
  int out_blocks, in_blocks;
  /// The number of 64-bit vectors that make one narrower vector. If it is 2, they hold its first and its second
  /// half.
  int split;
  int out_width, in_width;  ///< The numbers of a lane that lie side by side in each field.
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

/// A list of mixes, followed by a Gram matrix. All are made on one vector before the next is touched.
struct BlockBlas {
  int components;
  int sources, ls;
  int mix_count;
  const Mix* mixes;
  /// Unless the fields are null, sum [j][i] gets left_i^dagger right_j. For a field with itself, only i <= j is
  /// computed.
  Product gram;
  Sums sums;
};

struct BlasKernels {
  void (*run[precisions])(const FusedBlas&, Range vectors);
  /// These kernels exist only in 64 and 32 bits.
  void (*run_block[precisions])(const BlockBlas&, Range vectors);
  /// [to][from], for different precisions. The range counts the narrower field's vectors.
  void (*convert[precisions][precisions])(const Convert&, Range vectors);
};

}  // namespace ql::abi
