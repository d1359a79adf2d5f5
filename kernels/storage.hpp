// Fields in memory: how a block of complex vectors is found, read and written.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/abi.hpp"
#include "kernels/unroll.hpp"

namespace ql::kernels {
namespace {

/// n complex vectors in registers, or as many of them as fit.
template <class C, int n>
struct Values {
  C at[n];
  QL_INLINE C& operator[](int k) { return at[k]; }
  QL_INLINE const C& operator[](int k) const { return at[k]; }
};

template <class C>
using Spinor = Values<C, abi::spinor_size>;
template <class C>
using HalfSpinor = Values<C, abi::half_spinor_size>;
template <class C>
using Matrix = Values<C, abi::matrix_size>;

/// Where the real (part 0) or imaginary (part 1) part of a lane lies in a stored complex vector.
template <class C>
constexpr int position(int lane, int part) {
  return C::interleaved ? 2 * lane + part : part * C::lanes + lane;
}

/// A field as an array of blocks of n complex vectors.
template <class C, int n>
struct Blocks {
  using Real = typename C::Real;
  static constexpr std::ptrdiff_t vector_reals = 2 * C::lanes;
  static constexpr std::size_t bytes = n * vector_reals * sizeof(Real);

  /// Loads each number when it is asked for, which leaves the registers to the arithmetic.
  struct View {
    const Real* data;
    QL_INLINE C operator[](int k) const { return C::load(data + k * vector_reals); }
  };

  static QL_INLINE const Real* address(const void* field, std::int64_t block) {
    return opaque(static_cast<const Real*>(field) + block * n * vector_reals);
  }
  static QL_INLINE Real* address(void* field, std::int64_t block) {
    return opaque(static_cast<Real*>(field) + block * n * vector_reals);
  }

  static QL_INLINE View view(const void* field, std::int64_t block) { return {address(field, block)}; }

  static QL_INLINE Values<C, n> read(const void* field, std::int64_t block) {
    const View from = view(field, block);
    Values<C, n> values;
    QL_UNROLL for (int k = 0; k < n; ++k) values[k] = from[k];
    return values;
  }

  static QL_INLINE void write(void* field, std::int64_t block, const Values<C, n>& values) {
    Real* const to = address(field, block);
    QL_UNROLL for (int k = 0; k < n; ++k) store(to + k * vector_reals, values[k]);
  }

  static QL_INLINE void write_streaming(void* field, std::int64_t block, const Values<C, n>& values) {
    Real* const to = address(field, block);
    QL_UNROLL for (int k = 0; k < n; ++k) stream(to + k * vector_reals, values[k]);
  }
};

template <class C>
using Spinors = Blocks<C, abi::spinor_size>;
/// Each chirality of a spinor is a block.
template <class C>
using HalfSpinors = Blocks<C, abi::half_spinor_size>;
template <class C>
using Matrices = Blocks<C, abi::matrix_size>;
template <class C>
using CloverBlocks = Blocks<C, abi::clover_block_size>;

/// Adds each lane, in 64 bits, to one of a vector's sums.
template <class C>
inline QL_INLINE void add_to_sum(const abi::Sums& sums, std::int64_t vector, std::int64_t sum, C term) {
  alignas(C) typename C::Real parts[2 * C::lanes];
  store(parts, term);
  double* const to = sums.lanes + vector * sums.stride + sum * 2 * C::lanes;
  for (int i = 0; i < 2 * C::lanes; ++i) to[i] += parts[i];
}

}  // namespace
}  // namespace ql::kernels
