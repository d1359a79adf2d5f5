// The DeGrand-Rossi gamma matrices, as compile-time permutations and powers of i.
#pragma once

#include "kernels/abi/backend.hpp"
#include "kernels/simd/storage.hpp"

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

/// i^power a. A multiply-add that follows absorbs the signs.
template <int power, class C>
inline QL_INLINE C rotated(C a) {
  if constexpr (power % 4 == 0) {
    return a;
  } else {
    return rotated<power - 1>(swap_parts(conj(a)));
  }
}

/// Turns the view of a neighbour's block into what is projected. Domain walls have another.
struct AsStored {
  template <class View>
  QL_INLINE View operator()(View block) const {
    return block;
  }
};

/// One of the upper two spins of (1 -+ gamma_mu) psi, from which the lower two follow. It is rounded as a halo
/// would round it, so that a rank boundary changes no bit.
template <int projector, int spin, class C, class View>
inline QL_INLINE Colours<C> project_spin(const View& spinor) {
  constexpr SpinEntry entry = signed_gamma(projector, spin);
  const auto psi = spinor.unscaled();
  Colours<C> v;
  QL_UNROLL for (int c = 0; c < abi::colours; ++c) v[c] =
      as_stored(scaled(spinor.scale(), add_rotated<entry.power>(psi[spin * abi::colours + c],
                                                                psi[entry.column * abi::colours + c])));
  return v;
}

/// Both of them.
template <class C, class View>
inline QL_INLINE HalfSpinor<C> project(int projector, const View& spinor) {
  return with_direction(projector, [&](auto known) QL_LAMBDA {
    HalfSpinor<C> half;
    for_each<2>([&](auto spin) QL_LAMBDA {
      const Colours<C> v = project_spin<known, spin, C>(spinor);
      QL_UNROLL for (int c = 0; c < abi::colours; ++c) half[spin * abi::colours + c] = v[c];
    });
    return half;
  });
}

/// Calls put(k, from[k] + number k of a projected spinor), for its upper number `upper` and the lower one that
/// follows from it.
template <int projector, int upper, class C, class From, class Put>
inline QL_INLINE void add_projected(const From& from, C value, const Put& put) {
  constexpr int spin = gamma_entries[projector / 2][upper / abi::colours].column;
  constexpr int lower = spin * abi::colours + upper % abi::colours;
  put(upper, from[upper] + value);
  put(lower, add_rotated<signed_gamma(projector, spin).power>(from[lower], value));
}

}  // namespace
}  // namespace ql::kernels
