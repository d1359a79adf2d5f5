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

/// The upper two spins of (1 -+ gamma_mu) psi, from which the lower two follow.
template <int projector, class C, class Psi>
inline QL_INLINE HalfSpinor<C> project(const Psi& psi) {
  HalfSpinor<C> half;
  for_each<2>([&](auto spin) QL_INLINE {
    constexpr SpinEntry entry = signed_gamma(projector, spin);
    QL_UNROLL for (int c = 0; c < abi::colours; ++c) half[spin * abi::colours + c] =
        add_rotated<entry.power>(psi[spin * abi::colours + c], psi[entry.column * abi::colours + c]);
  });
  return half;
}

/// Adds one component of a projected spinor to the sum, and the lower component that follows from it.
template <int projector, int spin, class C>
inline QL_INLINE void accumulate(Spinor<C>& sum, int colour, C value) {
  constexpr int lower = signed_gamma(projector, spin).column;
  C& above = sum[spin * abi::colours + colour];
  C& below = sum[lower * abi::colours + colour];
  above = above + value;
  below = add_rotated<signed_gamma(projector, lower).power>(below, value);
}

}  // namespace
}  // namespace ql::kernels
