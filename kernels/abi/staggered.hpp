// Staggered fermions, whose blocks are colour vectors.
#pragma once

#include "kernels/abi/blas.hpp"

namespace ql::abi {

/// The one-link term, and the three-link one.
constexpr int max_staggered_terms = 2;

/// Eight legs of equal length. A site's links are one block, with their phases and signs, and the backward ones
/// already adjoint: [direction][row][column], and then, if they are compressed, a factor for each direction.
struct StaggeredTerm {
  const void* links;
  /// Whether the third row is the factor times the conjugate of the cross product of the other two.
  bool compressed;
  double weight;
};

/// Of a site's block.
constexpr int whole_staggered_links = directions * matrix_size;
constexpr int compressed_staggered_links = directions * (fewest_rows * colours + 1);

/// out = the weighted sum of the terms on `in` + on_x x, and then the algebra, which must not write `in`.
struct StaggeredDslash {
  StencilTable table;  ///< One leg per direction, for each term in turn. Its halo holds colour vectors.
  void* out;
  const void* in;
  const void* x;  ///< May be null, or out itself.
  double on_x;
  int term_count;
  StaggeredTerm terms[max_staggered_terms];
  int blocks;
  ConvergedSources converged;
  const FusedBlas* then;  ///< May be null.
  CacheHints hints;       ///< Stores are never streamed.
};

struct StaggeredKernels {
  void (*hop[precisions])(const StaggeredDslash&, Range steps);
  void (*pack[precisions])(const Pack&, Range records);
};

}  // namespace ql::abi
