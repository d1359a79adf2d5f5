// Operations on the single lanes of a vector. A CPU thread holds all the lanes of a vector, and a GPU thread
// holds one.
#pragma once

#include <cstdint>

#include "kernels/abi/blas.hpp"
#include "kernels/simd/unroll.hpp"

namespace ql::kernels {
namespace {

template <class T, int n>
struct VectorOf {
  using Type [[gnu::vector_size(n * sizeof(T))]] = T;
};
template <class T>
struct VectorOf<T, 1> {
  using Type = T;
};
/// One of the compiler's own vectors, with operators that act lane by lane.
template <class T, int n>
using Lanes = typename VectorOf<T, n>::Type;

/// Converts each lane from a float to an integer, or from an integer to a float.
template <class To, class From>
inline QL_INLINE To converted(From lanes) {
  if constexpr (sizeof(From) > sizeof(float)) {
    return __builtin_convertvector(lanes, To);
  } else if constexpr (To(0.5) == 0) {
    // A vector instruction gives some integer for NaN, where a cast is undefined.
    return lanes >= -0x1p31F && lanes < 0x1p31F ? static_cast<To>(lanes) : 0;
  } else {
    return static_cast<To>(lanes);
  }
}

/// Whether a group of threads shares the vector, one lane to each. They all take the same branches.
template <class C>
concept Threaded = requires { C::Target::lane(); };

/// Whether the registers cannot hold a link beside what it multiplies, nor two spins of a sum beside a product.
template <class C>
concept FewRegisters = C::Target::few_registers;

/// One lane of a complex vector, as a GPU stores it.
template <class Real>
struct alignas(2 * sizeof(Real)) Pair {
  Real re, im;
};

/// Where the real (part 0) or imaginary (part 1) part of a lane lies in a stored complex vector.
template <class C>
constexpr int position(int lane, int part) {
  return C::interleaved ? 2 * lane + part : part * C::lanes + lane;
}

/// Lets change(real, imaginary) work on each lane.
template <class C, class Change>
inline QL_INLINE C lane_by_lane(C a, const Change& change) {
  if constexpr (Threaded<C>) {
    change(a.re, a.im);
    return a;
  } else {
    alignas(C) typename C::Real parts[2 * C::lanes];
    store(parts, a);
    for (int lane = 0; lane < C::lanes; ++lane)
      change(parts[position<C>(lane, 0)], parts[position<C>(lane, 1)]);
    return C::load(parts);
  }
}

/// The lanes below `count`, which is at least one.
inline QL_INLINE abi::LaneMask first_lanes(int count) {
  return ~abi::LaneMask{0} >> (8 * sizeof(abi::LaneMask) - count);
}

/// Returns the lanes whose real part exceeds the bound.
template <class C>
inline QL_INLINE abi::LaneMask lanes_above(C a, double bound) {
  if constexpr (Threaded<C>) {
    return C::Target::lanes_above(a.re, bound);
  } else {
    alignas(C) typename C::Real parts[2 * C::lanes];
    store(parts, a);
    abi::LaneMask mask = 0;
    QL_UNROLL for (int lane = 0; lane < C::lanes; ++lane) mask |=
        (parts[position<C>(lane, 0)] > bound ? abi::LaneMask{1} : 0) << lane;
    return mask;
  }
}

/// Adds n lanes to as many doubles, which need no alignment. This is not marked for a GPU, whose compiler
/// refuses such vectors.
template <int n, class Parts>
inline QL_LAMBDA void add_as_doubles(double* totals, Parts parts) {
  using Doubles [[gnu::vector_size(n * sizeof(double)), gnu::aligned(sizeof(double))]] = double;
  *reinterpret_cast<Doubles*>(totals) += __builtin_convertvector(parts, Doubles);
}

/// Adds up the lanes of a group of threads, in 64 bits and in a fixed order. The first half of the threads get
/// the real part of the total, and the others the imaginary part.
template <Threaded C>
inline QL_INLINE double part_of_total(C term) {
  using Thread = typename C::Target;
  const bool is_first_half = Thread::lane() < C::lanes / 2;
  double part = is_first_half ? term.re : term.im;
  part += Thread::of_partner(is_first_half ? term.im : term.re, C::lanes / 2);
  QL_UNROLL for (int gap = C::lanes / 4; gap > 0; gap /= 2) part += Thread::of_partner(part, gap);
  return part;
}

/// Adds each lane, in 64 bits, to one of the sums of a vector, or of its slice s.
template <class C>
inline QL_INLINE void add_to_sum(const abi::Sums& sums, std::int64_t vector, std::int64_t sum, C term,
                                 [[maybe_unused]] std::int64_t s = 0) {
  double* const to = sums.first + (Threaded<C> ? (vector * sums.places_per_vector + s) * sums.place_stride +
                                                     sum * sums.sum_stride
                                               : vector * sums.place_stride + sum * 2 * C::lanes);
  if constexpr (Threaded<C>) {
    const int lane = C::Target::lane();
    if (sums.joined_lanes == 0) {
      to[position<C>(lane, 0)] += term.re;
      to[position<C>(lane, 1)] += term.im;
      return;
    }
    const double part = part_of_total(lane < sums.joined_lanes ? term : C::splat(0));
    if (lane % (C::lanes / 2) == 0) to[lane / (C::lanes / 2)] += part;
  } else if constexpr (!C::interleaved && C::lanes > 1) {
    add_as_doubles<C::lanes>(to, real_parts(term));
    add_as_doubles<C::lanes>(to + C::lanes, imaginary_parts(term));
  } else {
    alignas(C) typename C::Real parts[2 * C::lanes];
    store(parts, term);
    for (int i = 0; i < 2 * C::lanes; ++i) to[i] += parts[i];
  }
}

}  // namespace
}  // namespace ql::kernels
