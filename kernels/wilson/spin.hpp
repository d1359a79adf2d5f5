// The DeGrand-Rossi gamma matrices, as compile-time permutations and powers of i, and the spin projection.
#pragma once

#include "kernels/abi/backend.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// A product of gamma matrices has one entry in each row. It is i^power, and stands in this column.
struct SpinEntry {
  int column, power;
};

template <class C>
inline QL_INLINE C power_of_i(int power) {
  const double sign = power % 4 < 2 ? 1 : -1;
  return power % 2 == 0 ? C::splat(sign, 0) : C::splat(0, sign);
}

/// A GPU cannot read a table of the CPU's, so the tables that it indexes are local ones.
constexpr SpinEntry gamma_entry(int mu, int row) {
  constexpr SpinEntry entries[4][abi::spins] = {
      {{3, 1}, {2, 1}, {1, 3}, {0, 3}},
      {{3, 2}, {2, 0}, {1, 0}, {0, 2}},
      {{2, 1}, {3, 3}, {0, 3}, {1, 1}},
      {{2, 0}, {3, 0}, {0, 0}, {1, 0}},
  };
  return entries[mu][row];
}

/// The entry of -gamma_mu for projector 2 mu, and of +gamma_mu for projector 2 mu + 1.
constexpr SpinEntry signed_gamma(int projector, int row) {
  const SpinEntry entry = gamma_entry(projector / 2, row);
  return {entry.column, entry.power + (projector % 2 == 0 ? 2 : 0)};
}

/// The entry of gamma_mu gamma_nu.
constexpr SpinEntry gamma_product(int mu, int nu, int row) {
  const SpinEntry first = gamma_entry(mu, row);
  const SpinEntry second = gamma_entry(nu, first.column);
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

/// The hopping term has sixteen terms: for each of the eight projectors, one for each of its two upper spins.
/// A term's half spinor is psi[spin] + i^power psi[lower_spin]. Its product with the link is added to `spin` of
/// the sum, and i^-power times that product is added to `lower_spin`.
///
/// This term is known at compile time. A schedule that loops over terms has its own type with the same members.
template <int projector_number, int upper_spin>
struct SpinTerm {
  static constexpr int projector = projector_number;
  static constexpr int spin = upper_spin;
  static constexpr int lower_spin = signed_gamma(projector, spin).column;
  static constexpr int power = signed_gamma(projector, spin).power % 4;
  /// Whether the term of the opposite direction comes before this one.
  static constexpr bool follows_opposite = projector % 2 == 1;
};

/// A term's spin of (1 -+ gamma_mu) psi. It is rounded as a halo would round it, so that a boundary between
/// ranks changes no bit.
template <class C, class Term, class View>
inline QL_INLINE Colours<C> project(const Term& term, const View& psi) {
  const auto upper = psi.unscaled(term.spin * abi::colours);
  const auto lower = psi.unscaled(term.lower_spin * abi::colours);
  Colours<C> half;
  QL_UNROLL for (int c = 0; c < abi::colours; ++c) half[c] =
      as_stored(scaled(psi.scale(), add_rotated<Term::power>(upper[c], lower[c])));
  return half;
}

/// Returns both upper spins of (1 -+ gamma_mu) psi.
template <class C, int projector, class View>
inline QL_INLINE HalfSpinor<C> known_half_spinor(const View& psi) {
  HalfSpinor<C> half;
  for_each<2>([&](auto spin) QL_LAMBDA {
    const Colours<C> v = project<C>(SpinTerm<projector, spin>{}, psi);
    QL_UNROLL for (int c = 0; c < abi::colours; ++c) half[spin * abi::colours + c] = v[c];
  });
  return half;
}

/// The same for a projector that is known only at run time.
template <class C, class View>
inline QL_INLINE HalfSpinor<C> half_spinor(int projector, const View& psi) {
  return with_direction(projector, [&](auto known) QL_LAMBDA { return known_half_spinor<C, known>(psi); });
}

}  // namespace
}  // namespace ql::kernels
