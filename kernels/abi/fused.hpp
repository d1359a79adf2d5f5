// Two Dslashes in one sweep, which reads each link once. lattice/geometry/fused_table.hpp explains the method.
#pragma once

#include "kernels/abi/stencil.hpp"

namespace ql::abi {

/// Where a site's result goes on its way back to one neighbour.
struct Scatter {
  std::int32_t accumulator;   ///< Negative if the neighbour will gather this contribution itself.
  std::uint16_t permutation;  ///< The neighbour's own, in the table of the second Dslash. It needs no halo.
  /// Whether the accumulator is still empty. The first entry holds if the neighbours are taken in their order,
  /// and the second if each axis has its backward direction before its forward one.
  bool first[2];
};

/// What a step of the fused sweep does besides its gathering and scattering.
struct Return {
  /// A vector of the input that is updated first, because it is about to be read. Negative if there is none.
  std::int32_t updated;
  /// A vector of the second Dslash whose accumulator now has all its contributions, and is free after this
  /// step. Negative if there is none.
  std::int32_t finished, accumulator;
  /// One bit for each neighbour whose accumulator no recent step has used.
  std::uint16_t cold;
  /// Whether any neighbour will gather, so that the result of the first Dslash must be stored.
  bool stores;
};

/// Two Dslashes in one sweep over the steps of the first, which has no x and no BLAS. Each result of the first
/// is sent straight back through the links that brought it. A Remainder then completes the second.
template <class Dslash>
struct FusedSweep {
  const FusedBlas* before;  ///< Updates of the input, without inner products. May be null.
  Dslash first, second;
  const Return* returns;    ///< One for each step, and a spare one.
  const Scatter* scatters;  ///< [step][neighbour], with a spare step.
  void* accumulators;       ///< [accumulator][block], in the precision of the arithmetic.
};

/// How far the fused sweep has brought one vector of the second Dslash.
struct Partial {
  std::int32_t accumulator;  ///< Holds the sum of the contributions that are done. It is negative if none is.
  std::uint32_t remaining;   ///< One bit for each neighbour that is still to be added.
};

/// Completes the boundary sites of a fused sweep, to which the sweep could add only some of the neighbours.
template <class Dslash>
struct Remainder {
  Dslash dslash;
  const Partial* partials;  ///< One for each step.
  const void* accumulators;
};

/// These are null in a back end that has no fused sweep.
template <class Dslash>
struct FusedKernels {
  void (*sweep[precisions])(const FusedSweep<Dslash>&, Range steps);
  void (*remainder[precisions])(const Remainder<Dslash>&, Range steps);
};

}  // namespace ql::abi
