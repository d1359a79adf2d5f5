// The kernels of Wilson-type fermions. Their hopping term is
//
//   H psi(x) = sum over mu of   w(+mu) (1 - gamma_mu) U_mu(x) psi(x + mu)
//                             + w(-mu) (1 + gamma_mu) U_mu(x - mu)^dagger psi(x - mu).
#pragma once

#include "kernels/abi/fused.hpp"

namespace ql::abi {

/// H in, or H^dagger in. The table has one neighbour for each direction, and its halo holds half spinors.
struct WilsonStencil : Stencil {
  const void* links;  ///< [vector][direction][row][column], with the backward ones already adjoint.
  int link_rows;  ///< If there are fewer rows than colours, the third is the conjugate of their cross product.
  bool dagger;
  /// The weights w of H. The adjoint is given the same weights, and keeps each with its spin projector.
  Weights weights;
  /// [vector]: bits 6 and 7 are set if the links forward and backward in t are one. A kernel need not read
  /// those. May be null.
  const std::uint8_t* unit_links;
};

/// diagonal + factor * clover + i gamma5 twisted_mass * twisted_clover
///
/// The kernels of a doublet take two blocks as the two flavours of one source. For them the last term is
/// (i gamma5 tau3 twisted_mass + tau1 flavour_mixing) * twisted_clover.
struct DiagonalTerm {
  const void* clover;  ///< May be null.
  double factor;
  double diagonal;
  double twisted_mass;
  const void* twisted_clover;  ///< Null stands for one.
  double flavour_mixing;
};

/// What follows a hopping term H in four dimensions: out = on_dslash H in + on_x x. The field x may be out
/// itself, except for a doublet.
struct DiagonalTerms {
  DiagonalTerm on_dslash, on_x;
};

struct WilsonDslash {
  WilsonStencil stencil;
  DiagonalTerms terms;
  Output output;
};

using WilsonSchur = FusedSweep<WilsonDslash>;
using WilsonRemainder = Remainder<WilsonDslash>;

/// A Dslash whose input is its output, and whose steps gather only some of their neighbours. If those are the
/// neighbours that earlier steps have written, it solves a triangular system. There is no twisted mass, and
/// on_x is taken to be one.
struct WilsonSubstitution {
  const FusedBlas* before;  ///< Runs on each block just before its step, without inner products. May be null.
  WilsonDslash dslash;
  const Partial* partials;  ///< One for each step, and a spare one. They name no accumulators.
  /// If this field is not null, the result also has the term `weight` times it, and is then added to it.
  void* partner;
  double weight;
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
  FusedKernels<WilsonDslash> fused;
  /// These exist only in 32 and 16 bits, and not in every back end.
  void (*substitute[precisions])(const WilsonSubstitution&, Range steps);
  void (*diagonal[precisions])(const WilsonDiagonal&, Range vectors);
  void (*pack[precisions])(const Pack&, Range records);
};

}  // namespace ql::abi
