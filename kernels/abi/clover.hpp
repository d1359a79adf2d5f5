// The clover term, in 64 bits.
#pragma once

#include "kernels/abi/links.hpp"
#include "kernels/abi/wilson.hpp"

namespace ql::abi {

/// term^-1 = out + i gamma5 twisted_out, by a method that is stable for indefinite blocks too.
struct CloverInvert {
  void* out;
  void* twisted_out;  ///< Null if the term has no twisted mass.
  DiagonalTerm term;  ///< Its twisted_clover must be null.
  int live_lanes;
  /// For a doublet with the Hermitian part A, twisted_out is N = (A^2 + twisted_mass^2 - flavour_mixing^2)^-1,
  /// and out is A N.
  bool doublet;
};

/// out = exp(exponent) - 1
struct CloverExponential {
  void* out;
  DiagonalTerm exponent;  ///< It is Hermitian.
};
/// A block of the exponent may have up to this Frobenius norm. A larger one gives a block that holds
/// `failed_exponential`.
constexpr double largest_exponent = 6, failed_exponential = 1e100;

struct CloverKernels {
  /// The paths give the leaves Q of each plane, and out gets the sum over mu < nu of
  /// gamma_mu gamma_nu (Q - Q^dagger) / 8.
  void (*assemble)(const PathSum&, Range steps);
  void (*invert)(const CloverInvert&, Range vectors);
  void (*exponentiate)(const CloverExponential&, Range vectors);
};

}  // namespace ql::abi
