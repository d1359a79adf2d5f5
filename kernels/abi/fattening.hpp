// Staples around matrices that need not be unitary, in 64 bits, as the fat links of staggered quarks need them.
//
// A matrix a(x) lies along the axis mu, as a link does. Its staple on the side nu is
//
//   U_nu(x) a(x + nu) U_nu(x + mu)^dagger + U_nu(x - nu)^dagger a(x - nu) U_nu(x - nu + mu).
//
// The gradient G of a real function S of some matrices U is defined by dS = Re tr(G^dagger dU).
#pragma once

#include "kernels/abi/stencil.hpp"

namespace ql::abi {

/// Some consecutive matrices of each site.
struct SomeMatrices {
  void* first;
  int per_site;
};

/// A sweep of staples reads two fields.
struct StapleOperand {
  enum class Field { none, links, middles };
  Field field;
  int matrix;
};

/// Adds `weight` times a matrix of the same site to `out`.
struct StapleMultiple {
  StapleOperand operand;
  double weight;
  SomeMatrices out;
};

/// Adds `weight` times up to three results to the outputs that are not null.
struct StapleTerm {
  int side;
  StapleOperand operands[2];
  double weight;
  /// The staple of each operand. The second is made only together with the first.
  SomeMatrices staples[2];
  /// With the operands a and b, the gradient of Re tr(b^dagger staple of a) by the links U_side.
  SomeMatrices side_gradient;
};

/// The neighbours in the table are the site itself, the eight directions, and then from this place on the
/// twelve offsets mu - nu, with nu running fastest.
constexpr int diagonal_neighbours = 1 + directions;

struct StapleSweep {
  static constexpr int most_multiples = 27, most_terms = 6;

  struct Input {
    StencilTable table;  ///< Its halo holds whole sites.
    const void* field;
    int per_site;
  };

  /// The links, which may be followed by further matrices, and the middles. Their tables differ only in the
  /// halo.
  Input inputs[2];
  int mu;
  /// All of a site's matrices in this field are first set to zero. May be null.
  SomeMatrices cleared;
  int multiple_count, term_count;
  StapleMultiple multiples[most_multiples];
  StapleTerm terms[most_terms];
};

/// out = V (V^dagger V)^(-1/2) for each of the four matrices V of a site. It is not finite if V is singular.
struct Unitarise {
  void* out;
  const void* in;
  int live_lanes;
};

/// Turns a gradient by the results of Unitarise into the gradient by its input. Where V^dagger V has an
/// eigenvalue below `filter`, it differentiates V (V^dagger V + filter)^(-1/2) instead.
struct UnitariseGradient {
  void* gradient;
  const void* in;
  double filter;
  int live_lanes;
};

/// Adds the force that belongs to a gradient by the links.
struct ForceOfGradient {
  void* force;
  const void* gradient;
  const void* links;
};

/// For each target and each axis mu, adds weight times the sum over the blocks of
/// weights[block] near(x) far(x + reach mu)^dagger. The blocks are colour vectors.
struct OuterProducts {
  static constexpr int most_blocks = 12, most_targets = 3;
  struct Target {
    void* out;
    /// Where the eight directions of this reach begin in the table.
    int first_neighbour;
    double weight;
  };

  StencilTable table;
  const void* near;
  const void* far;
  int blocks;
  double weights[most_blocks];
  int target_count;
  Target targets[most_targets];
};

}  // namespace ql::abi
