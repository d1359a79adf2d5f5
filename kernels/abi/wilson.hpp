// The kernels of Wilson-type fermions. Their hopping term is
//
//   H psi(x) = sum over mu of   w(+mu) (1 - gamma_mu) U_mu(x) psi(x + mu)
//                             + w(-mu) (1 + gamma_mu) U_mu(x - mu)^dagger psi(x - mu).
#pragma once

#include "kernels/abi/stencil.hpp"

namespace ql::abi {

/// H in, or H^dagger in. The table has one neighbour for each direction, and its halo holds half spinors.
struct WilsonStencil : Stencil {
  const void* links;  ///< [vector][direction][row][column], with the backward ones already adjoint.
  int link_rows;  ///< If there are fewer rows than colours, the third is the conjugate of their cross product.
  bool dagger;
  /// The weights w of H. The adjoint is given the same weights, and keeps each with its spin projector.
  Weights weights;
};

/// diagonal + factor * clover + i gamma5 twisted_mass * twisted_clover
struct DiagonalTerm {
  const void* clover;  ///< May be null.
  double factor;
  double diagonal;
  double twisted_mass;
  const void* twisted_clover;  ///< Null stands for one.
};

/// What follows a hopping term H in four dimensions: out = on_dslash H in + on_x x. The field x may be out
/// itself.
struct DiagonalTerms {
  DiagonalTerm on_dslash, on_x;
};

/// How far the fused sweep has brought one vector of the second Dslash.
struct Partial {
  std::int32_t accumulator;  ///< Holds the sum of the directions that are done. It is negative if none is.
  std::uint32_t remaining;   ///< One bit for each direction that is still to be added.
};

struct WilsonDslash {
  WilsonStencil stencil;
  DiagonalTerms terms;
  Output output;
};

/// Completes the boundary sites of a fused sweep, to which the sweep could add only some of the directions.
struct WilsonRemainder {
  WilsonDslash dslash;
  const Partial* partials;  ///< One for each step.
  const void* accumulators;
};

/// Where a site's result goes on its way back to one neighbour.
struct Scatter {
  std::int32_t accumulator;   ///< Negative if the neighbour will gather this contribution itself.
  std::uint16_t permutation;  ///< The neighbour's own, in the table of the second Dslash. It needs no halo.
  /// Whether the accumulator is still empty. The first entry holds if the forward direction of this axis is
  /// scattered before the backward one, and the second if it is scattered after.
  bool first[2];
};

/// What a step of the fused sweep does besides the first Dslash.
struct Return {
  /// A vector of the input that is updated first, because it is about to be read. Negative if there is none.
  std::int32_t updated;
  Scatter neighbours[directions];
  /// A vector of the second Dslash whose accumulator now has all eight directions, and is free after this step.
  /// Negative if there is none.
  std::int32_t finished, accumulator;
  /// Whether any neighbour will gather, so that the result of the first Dslash must be stored.
  bool stores;
  /// One bit for each direction whose accumulator no recent step has used.
  std::uint8_t cold;
};

/// Two Dslashes in one sweep over the steps of the first, which has no x and no BLAS. Each result of the first
/// is sent straight back through the links that brought it. A WilsonRemainder then completes the second.
struct WilsonSchur {
  const FusedBlas* before;  ///< Updates of the input, without inner products. May be null.
  WilsonDslash first, second;
  const Return* returns;  ///< One for each step, and a spare one.
  void* accumulators;     ///< [accumulator][block] spinors, in the precision of the arithmetic.
};

/// out = term in
struct WilsonDiagonal {
  void* out;
  const void* in;
  int blocks;
  DiagonalTerm term;
};

struct WilsonKernels {
  void (*dslash[precisions])(const WilsonDslash&, Range steps);
  /// These two are null in a back end that has no fused sweep.
  void (*schur[precisions])(const WilsonSchur&, Range steps);
  void (*remainder[precisions])(const WilsonRemainder&, Range steps);
  void (*diagonal[precisions])(const WilsonDiagonal&, Range vectors);
  void (*pack[precisions])(const Pack&, Range records);
};

}  // namespace ql::abi
