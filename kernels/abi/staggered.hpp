// The kernels of staggered fermions, whose blocks are colour vectors.
#pragma once

#include "kernels/abi/fused.hpp"

namespace ql::abi {

/// The one-link term and the three-link term.
constexpr int max_staggered_terms = 2;

/// The one-link or the three-link term, which has eight neighbours at the same distance. A site's links are one
/// block, [direction][row][column]. They hold the staggered phases and signs, and the backward ones are already
/// adjoint. If they are compressed, a factor for each direction follows them.
struct StaggeredTerm {
  const void* links;
  /// Whether the third row is the factor times the conjugate of the cross product of the other two.
  bool compressed;
  double weight;
};

/// The complex numbers in a site's block of links.
constexpr int whole_staggered_links = directions * matrix_size;
constexpr int compressed_staggered_links = directions * (fewest_rows * colours + 1);

/// The weighted sum of the terms. The table has the eight directions of each term in turn.
struct StaggeredStencil : Stencil {
  int term_count;
  StaggeredTerm terms[max_staggered_terms];
};

/// out = the hopping term + on_x x. The field x may be out itself. Stores are never streamed.
struct StaggeredDslash {
  StaggeredStencil stencil;
  double on_x;
  Output output;
};

struct StaggeredKernels {
  void (*dslash[precisions])(const StaggeredDslash&, Range steps);
  FusedKernels<StaggeredDslash> fused;
  void (*pack[precisions])(const Pack&, Range records);
};

}  // namespace ql::abi
