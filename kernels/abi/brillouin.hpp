// The kernels of Brillouin fermions, in 64 and 32 bits.
#pragma once

#include "kernels/abi/wilson.hpp"

namespace ql::abi {

/// There is one link for each pair of opposite neighbours in the 3^4 hypercube.
constexpr int brillouin_links = 40;

/// The offset of the neighbour to which each link leads. Successive offsets differ in x, so that they read
/// nearly the same vectors.
constexpr struct BrillouinOffsets {
  int along[brillouin_links][4];
} brillouin_offsets = [] {
  BrillouinOffsets all{};
  for (int link = 0; link < brillouin_links; ++link)
    for (int mu = 0, digits = brillouin_links + 1 + link; mu < 4; ++mu, digits /= 3)
      all.along[link][mu] = digits % 3 - 1;
  return all;
}();

/// In the hopping term, the neighbour at offset d has the spin matrix 1 - slope gamma . d. This is the slope if
/// all four components of d are nonzero, and it doubles for each component that is zero.
constexpr double brillouin_slope = 8.0 / 27;

/// Neighbour 2 i lies along link i, and 2 i + 1 the opposite way. The halo holds whole spinors. Of the hints,
/// only prefetch may be set.
struct BrillouinStencil : Stencil {
  StencilTable link_table;  ///< The same table without phases, and with a halo of whole sites of links.
  const void* links;        ///< [vector][link][row][column], with their weights in the hopping term.
  bool dagger;
};

struct BrillouinDslash {
  BrillouinStencil stencil;
  DiagonalTerms terms;
  Output output;
};

struct BrillouinKernels {
  void (*dslash[precisions])(const BrillouinDslash&, Range steps);
  void (*pack_spinors[precisions])(const Pack&, Range records);
  void (*pack_links[precisions])(const Pack&, Range records);
};

}  // namespace ql::abi
