// The kernels of measurements: covariant hops that leave the spin alone, and work on single time slices.
#pragma once

#include "kernels/abi/sites.hpp"
#include "kernels/abi/stencil.hpp"

namespace ql::abi {

/// One time slice of this rank's block. The range that a kernel is given counts the slice's items.
struct Slice {
  /// The vectors, or the steps of a stencil, that have sites on the slice.
  const std::int32_t* items;
  SiteMap map;
  int time;  ///< The local coordinate.
  /// Whether the vectors hold sites of other slices too.
  bool shares_vectors;
};

/// out = on_in in + on_hops sum_i link_i in(x + offset_i), for spinors or colour vectors in 64 or 32 bits.
struct CovariantHops {
  Stencil stencil;
  const void* links;  ///< A site's links are one block, [offset][row][column].
  int components;
  Range blocks;  ///< The blocks of each vector that are computed. A device takes all of them.
  double on_in, on_hops;
  Output output;  ///< Its field x is not used.
  /// If its items are null, the range counts the stencil's steps. Otherwise the sites of other slices that
  /// share a vector with this one are copied from `in`.
  Slice slice;
};

constexpr int most_momenta = 32;

/// Sums over the sites of a slice, each weighted with exp(-i p x) for some momenta p. The place of a term in
/// `sums` is the number of its item. The fields have 64 bits, and cover all sites.
struct SliceSums {
  Slice slice;
  int momenta;
  /// [momentum][x, y and then z][local coordinate] (re, im)
  const double* phases;
  Sums sums;
};

/// Two runs of blocks, of which the first starts at block `left` of a vector and the second at block `right`.
struct BlockPair {
  std::int32_t left, right;
};

/// Sum [pair][momentum][a][b] gets left_a^dagger right_b, where a and b are spins. The product is summed over
/// colour, and over the blocks of the run.
struct SpinProducts {
  SliceSums over;
  const void *left, *right;
  int left_blocks, right_blocks;  ///< The blocks of one vector.
  int spins;                      ///< 4, or 1 for colour vectors.
  int run;
  const BlockPair* pairs;
  int pair_count;
};

/// The baryon eps_abc (d_a^T g u_b) u_c from two propagators, each of which has the source 3 spin + colour. Sum
/// [momentum][sink spin][source spin] gets its two contractions with these weights.
struct BaryonContraction {
  SliceSums over;
  const void *up, *down;
  /// Each row of the diquark's matrix g has at most one entry.
  struct Row {
    int column;
    double entry[2];
  } diquark[spins];
  double direct, exchange;
};

/// out_j = sum_i in_i matrix_ij on a slice, for the sources of two different fields of 64-bit colour vectors.
struct SliceMix {
  Slice slice;
  void* out;
  const void* in;
  int sources;
  const double* matrix;  ///< [j][i] (re, im), in the back end's memory.
};

struct MeasureKernels {
  /// These exist only in 64 and 32 bits.
  void (*hops[precisions])(const CovariantHops&, Range steps);
  void (*spin_products)(const SpinProducts&, Range items);
  /// This does nothing unless there are three colours.
  void (*baryon)(const BaryonContraction&, Range items);
  void (*mix)(const SliceMix&, Range items);
};

}  // namespace ql::abi
