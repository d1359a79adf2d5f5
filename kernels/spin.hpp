// The DeGrand-Rossi gamma matrices, as compile-time permutations and powers of i.
#pragma once

#include "kernels/abi.hpp"
#include "kernels/storage.hpp"

namespace ql::kernels {
namespace {

/// The one entry in a row of a product of gamma matrices: i^power, in this column.
struct SpinEntry {
  int column, power;
};

constexpr SpinEntry gamma_entries[4][abi::spins] = {
    {{3, 1}, {2, 1}, {1, 3}, {0, 3}},
    {{3, 2}, {2, 0}, {1, 0}, {0, 2}},
    {{2, 1}, {3, 3}, {0, 3}, {1, 1}},
    {{2, 0}, {3, 0}, {0, 0}, {1, 0}},
};

/// Of -gamma_mu for projector 2 mu, and of +gamma_mu for projector 2 mu + 1.
constexpr SpinEntry signed_gamma(int projector, int row) {
  const SpinEntry entry = gamma_entries[projector / 2][row];
  return {entry.column, entry.power + (projector % 2 == 0 ? 2 : 0)};
}

/// Of gamma_mu gamma_nu.
constexpr SpinEntry gamma_product(int mu, int nu, int row) {
  const SpinEntry first = gamma_entries[mu][row];
  const SpinEntry second = gamma_entries[nu][first.column];
  return {second.column, first.power + second.power};
}

/// a + i^power b
template <int power, class C>
inline QL_INLINE C add_rotated(C a, C b) {
  if constexpr (power % 4 == 0) return a + b;
  if constexpr (power % 4 == 1) return plus_i(a, b);
  if constexpr (power % 4 == 2) return a - b;
  if constexpr (power % 4 == 3) return minus_i(a, b);
}

/// The upper two spins of (1 -+ gamma_mu) psi, from which the lower two follow. They are rounded as a halo
/// would round them, so that a rank boundary changes no bit.
template <int projector, class C, class Psi>
inline QL_INLINE HalfSpinor<C> project(const Psi& psi) {
  HalfSpinor<C> half;
  for_each<2>([&](auto spin) QL_INLINE {
    constexpr SpinEntry entry = signed_gamma(projector, spin);
    QL_UNROLL for (int c = 0; c < abi::colours; ++c) half[spin * abi::colours + c] =
        as_stored(add_rotated<entry.power>(psi[spin * abi::colours + c], psi[entry.column * abi::colours + c]));
  });
  return half;
}

template <class C, class Psi>
inline QL_INLINE HalfSpinor<C> project(int projector, const Psi& psi) {
  return with_direction(projector, [&](auto known) QL_INLINE { return project<known, C>(psi); });
}

/// The upper two spins of each of a site's eight projected spinors.
template <class C>
using Legs = HalfSpinor<C>[abi::directions];

/// The upper spins of their sum.
template <class C>
inline QL_INLINE HalfSpinor<C> upper_sum(const Legs<C>& legs) {
  HalfSpinor<C> sum;
  QL_UNROLL for (int k = 0; k < abi::half_spinor_size; ++k) sum[k] =
      ((legs[0][k] + legs[1][k]) + (legs[2][k] + legs[3][k])) +
      ((legs[4][k] + legs[5][k]) + (legs[6][k] + legs[7][k]));
  return sum;
}

/// The lower spins of their sum. The two projectors of an axis differ only in the sign of these.
template <class C>
inline QL_INLINE HalfSpinor<C> lower_sum(const Legs<C>& legs) {
  HalfSpinor<C> sum;
  for_each<2>([&](auto spin) QL_INLINE {
    QL_UNROLL for (int c = 0; c < abi::colours; ++c) {
      // gamma_t is the identity between the chiralities.
      C total = legs[7][spin * abi::colours + c] - legs[6][spin * abi::colours + c];
      for_each<3>([&](auto mu) QL_INLINE {
        constexpr SpinEntry entry = gamma_entries[mu][2 + spin];
        const int k = entry.column * abi::colours + c;
        total = add_rotated<entry.power>(total, legs[2 * mu + 1][k] - legs[2 * mu][k]);
      });
      sum[spin * abi::colours + c] = total;
    }
  });
  return sum;
}

}  // namespace
}  // namespace ql::kernels
