// Domain-wall fermions. S is the hop in s, which multiplies by -mass where it goes round.
#pragma once

#include "kernels/abi/wilson.hpp"

namespace ql::abi {

/// diagonal + hop S
struct FifthFactor {
  double diagonal, hop;
};

/// S is a shift in s, one way for each chirality.
struct FifthHop {
  int depth;
  /// Of the upper chirality and of the lower.
  double mass[2];
  /// Whether the upper chirality at s comes from s - 1, and so the lower from s + 1.
  bool upper_rises;
};

/// factor (1 - ratio S)^-1, with |ratio| <= 1.
struct FifthTerm {
  FifthFactor factor;
  double ratio;
};

/// What stands round H in out = on_dslash H (1 + on_in S) in + on_x x.
struct FifthTerms {
  FifthHop s;
  double on_in;
  FifthTerm on_dslash, on_x;
};

/// For each call that runs at once.
struct Scratch {
  void* slots;  ///< [row] spinors in the precision of the arithmetic, two for each s.
  int rows;     ///< One on the host. A device has at least one for each source.
};

struct MobiusDslash {
  /// Without diagonal terms or partials. `idle` counts sources, and x must not be out. Without x, on_x is zero.
  WilsonDslash wilson;
  FifthTerms terms;
  Scratch scratch;
};

/// out = term in, which may be the same.
struct MobiusSite {
  void* out;
  const void* in;
  int sources;
  FifthHop s;
  FifthTerm term;
  Scratch scratch;
};

/// The half spinors of (1 + on_in S) field.
struct MobiusPack {
  Pack face;
  FifthHop s;
  double on_in;
};

struct MobiusKernels {
  void (*hop[precisions])(const MobiusDslash&, Range steps);
  void (*site[precisions])(const MobiusSite&, Range vectors);
  void (*pack[precisions])(const MobiusPack&, Range records);
};

}  // namespace ql::abi
