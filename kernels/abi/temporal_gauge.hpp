// The change to temporal gauge, in which most links in t are one. All arithmetic is in 32 bits, and vectors are
// counted as in a 32-bit field.
#pragma once

#include "kernels/abi/stencil.hpp"

namespace ql::abi {

/// A 64-bit field that a kernel reads in 32 bits.
struct WideField {
  const void* data;
  /// The number of 64-bit vectors that hold the sites of one 32-bit vector. It is 1 or 2.
  int split;
};

/// The links of a Wilson Dslash, as WilsonStencil describes them.
struct WideLinks : WideField {
  int rows;
};

/// Finds the rotations g along lines of vectors in t, with g = 1 at the start and g(x + t) = g(x) U_t(x). Each
/// g is in SU(N). Where U_t is far from unitary, g(x + t) = g(x).
struct FindRotations {
  void* rotations;
  WideLinks links;
  const std::int32_t* starts;  ///< The first vector of each line.
  const std::int32_t* later;   ///< [vector]: the next vector of its line, or negative after the last.
};

/// Sets each link to g(x) U g(x +- mu)^dagger, and finds those in t that become one.
struct RotateLinks {
  StencilTable table;  ///< The nearest neighbours of all sites. Its halo holds rotations.
  void* out;
  int out_rows;
  std::uint8_t* unit_links;  ///< See WilsonStencil::unit_links.
  WideLinks links;
  const void* rotations;
  int live_lanes;
};

/// out = g clover g^dagger
struct RotateClover {
  void* out;
  WideField clover;
  const void* rotations;
};

/// Multiplies each spinor by g, or by its adjoint.
struct RotateSpinors {
  void* field;
  int blocks;
  const void* rotations;
  bool adjoint;
};

/// The results have 32 or 16 bits.
struct TemporalGaugeKernels {
  void (*find_rotations)(const FindRotations&, Range lines);
  void (*pack)(const Pack&, Range records);
  void (*rotate_links[precisions])(const RotateLinks&, Range steps);
  void (*rotate_clover[precisions])(const RotateClover&, Range vectors);
  void (*rotate_spinors[precisions])(const RotateSpinors&, Range vectors);
};

}  // namespace ql::abi
