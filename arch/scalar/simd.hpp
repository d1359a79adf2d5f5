// One lane, in portable C++. The scalar target uses it for linear algebra and links; its Dirac operators are
// written apart, as the reference for the others.
#pragma once

#include <cstdint>

#include "kernels/simd/split_complex.hpp"

namespace ql::kernels {
namespace {

template <class Number>
struct OneLane {
  using Real = Number;
  using Vector = Number;
  struct Permutation {};
  static constexpr int lanes = 1;

  static Vector splat(Real a) { return a; }
  static Vector load(const Real* from) { return *from; }
  static Vector load_unaligned(const Real* from) { return *from; }
  static void store(Real* to, Vector a) { *to = a; }
  static void store_first(Real* to, Vector a, int /*count*/) { *to = a; }
  static void stream(Real* to, Vector a) { *to = a; }
  static void end_streaming() {}
  // The multiply-adds are not fused, because the CPUs that need this target would have to fuse them in
  // software.
  static Vector madd(Vector a, Vector b, Vector c) { return c + a * b; }
  static Vector nmadd(Vector a, Vector b, Vector c) { return c - a * b; }
  static Vector sqrt(Vector a) { return __builtin_sqrt(a); }
  static Permutation permutation(const std::uint8_t* /*from*/) { return {}; }
  static Vector permute(Vector a, Permutation /*p*/) { return a; }
  static Vector select(abi::LaneMask mask, Vector a, Vector b) { return (mask & 1) != 0 ? a : b; }
};

using Complex64 = SplitComplex<OneLane<double>>;
using Complex32 = SplitComplex<OneLane<float>>;

}  // namespace
}  // namespace ql::kernels
