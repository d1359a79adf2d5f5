// Wilson fermions.
#pragma once

#include "kernels/abi/blas.hpp"

namespace ql::abi {

/// diagonal + factor * clover + i gamma5 twisted_mass * twisted_clover
struct DiagonalTerm {
  const void* clover;  ///< May be null.
  double factor;
  double diagonal;
  double twisted_mass;
  const void* twisted_clover;  ///< Null stands for one.
};

/// How far the fused sweep has brought one step of a hop.
struct Partial {
  std::int32_t accumulator;  ///< Holds the sum of the legs that are done; negative if none is.
  std::uint32_t remaining;   ///< One bit per direction.
};

/// out = on_dslash H in + on_x x, and then the algebra, which must not write `in`.
struct WilsonDslash {
  StencilTable table;  ///< One leg per direction. Its halo holds half spinors.
  void* out;
  const void* in;
  const void* x;      ///< May be null, or out itself.
  const void* links;  ///< [vector][direction][row][column], the backward ones already adjoint.
  int link_rows;      ///< If fewer than the colours, the third is the conjugate of their cross product.
  int blocks;
  ConvergedSources converged;
  bool dagger;
  double spatial_weight;  ///< Of the legs along x, y and z.
  DiagonalTerm on_dslash, on_x;
  const FusedBlas* then;  ///< May be null.
  CacheHints hints;
  const Partial* partials;  ///< One per step, or null.
  void* accumulators;       ///< [slot][block] spinors, in the precision of the arithmetic.
};

/// The way back along one leg.
struct Scatter {
  std::int32_t accumulator;   ///< Negative if the neighbour will gather this leg instead.
  std::uint16_t permutation;  ///< The neighbour's own, in the plan of the second hop. It has no remote lanes.
  /// Whether the slot holds nothing yet, if the legs are taken in order, and if opposite ones change places.
  bool first[2];
};

/// What a step of the fused sweep does besides the first hop.
struct Return {
  /// A vector of the input that is updated first, because it is about to be read. Negative if none.
  std::int32_t updated;
  Scatter neighbours[directions];
  /// A vector of the second hop whose slot now has all eight legs, and is free afterwards. Negative if none.
  std::int32_t finished, accumulator;
  /// Whether any neighbour will gather, so that the first hop's result must be stored.
  bool stores;
  /// One bit for each leg whose slot no recent step has used.
  std::uint8_t cold;
};

/// Two hops in a sweep over the steps of the first, which has no x and no algebra. Each result of the first is
/// sent straight back through the links that brought it. A hop with partials then completes the second.
struct WilsonSchur {
  const FusedBlas* before;  ///< Updates without products. May be null.
  WilsonDslash first, second;
  const Return* returns;  ///< One per step, and a spare one.
};

/// out = term in
struct WilsonSite {
  void* out;
  const void* in;
  int blocks;
  DiagonalTerm term;
};

struct WilsonKernels {
  void (*hop[precisions])(const WilsonDslash&, Range steps);
  /// May be null.
  void (*schur[precisions])(const WilsonSchur&, Range steps);
  void (*site[precisions])(const WilsonSite&, Range vectors);
  void (*pack[precisions])(const Pack&, Range records);
};

}  // namespace ql::abi
