// The kernels of domain-wall fermions: Wilson's hopping term H, with terms in the fifth dimension on both
// sides.
//
// S is the hopping term in s. It shifts each chirality by one slice, and multiplies by -mass where it wraps
// round from one wall to the other.
#pragma once

#include "kernels/abi/wilson.hpp"

namespace ql::abi {

/// diagonal + hop S
struct FifthFactor {
  double diagonal, hop;
};

/// The definition of S.
struct FifthHop {
  int ls;
  /// The masses of the upper chirality and of the lower.
  double mass[2];
  /// Whether the upper chirality at s comes from s - 1, and so the lower from s + 1.
  bool upper_rises;
};

/// factor (1 - ratio S)^-1, with |ratio| <= 1.
struct FifthTerm {
  FifthFactor factor;
  double ratio;
};

/// The terms in out = on_dslash H (1 + on_in S) in + on_x x. The field x must not be out. Without x, on_x is
/// zero.
struct FifthTerms {
  FifthHop s;
  double on_in;
  FifthTerm on_dslash, on_x;
};

struct MobiusDslash {
  WilsonStencil stencil;
  FifthTerms terms;
  Output output;
  /// Holds the results of a site's slices until all of them are known. Calls that run at the same time must
  /// each have their own.
  void* scratch;
};

/// out = term in. The two fields may be the same.
struct MobiusDiagonal {
  void* out;
  const void* in;
  int sources;
  FifthHop s;
  FifthTerm term;
  void* scratch;
};

/// Packs the half spinors of (1 + on_in S) field.
struct MobiusPack {
  Pack face;
  FifthHop s;
  double on_in;
};

struct MobiusKernels {
  void (*dslash[precisions])(const MobiusDslash&, Range steps);
  void (*diagonal[precisions])(const MobiusDiagonal&, Range vectors);
  void (*pack[precisions])(const MobiusPack&, Range records);
  /// The scratch memory that a call needs. For a diagonal term, give that term as on_dslash.
  std::size_t (*scratch_bytes)(const FifthTerms&, Precision);
};

}  // namespace ql::abi
