// The spin algebra of the Brillouin Dslash. Opposite neighbours are taken together: the Laplacian needs their
// sum and the derivative their difference, which halves the work.
#pragma once

#include "kernels/abi/brillouin.hpp"
#include "kernels/wilson/spin.hpp"

namespace ql::kernels {
namespace {

/// The factors of gamma_mu for a forward neighbour.
template <class Real>
struct Slope {
  Real along[4];
  unsigned axes;  ///< One bit for each axis whose factor is not zero.
};
template <class Real>
struct Slopes {
  Slope<Real> of[2][abi::brillouin_links];  ///< For H, and for its adjoint.
};
template <class Real>
QL_DEVICE_DATA constexpr Slopes<Real> slopes = [] {
  Slopes<Real> all{};
  for (int dagger = 0; dagger < 2; ++dagger)
    for (int link = 0; link < abi::brillouin_links; ++link) {
      const auto& offset = abi::brillouin_offsets.along[link];
      double size = dagger == 0 ? -abi::brillouin_slope : abi::brillouin_slope;
      for (const int step : offset) size *= step == 0 ? 2 : 1;
      for (int mu = 0; mu < 4; ++mu) {
        all.of[dagger][link].along[mu] = static_cast<Real>(size * offset[mu]);
        all.of[dagger][link].axes |= offset[mu] != 0 ? 1U << mu : 0;
      }
    }
  return all;
}();

/// One colour of before(spin) + (1 + slope . gamma) ahead + (1 - slope . gamma) behind.
template <class C, class Before>
inline QL_INLINE Values<C, abi::spins> with_pair(const Before& before, const Values<C, abi::spins>& ahead,
                                                 const Values<C, abi::spins>& behind,
                                                 const Slope<typename C::Real>& slope) {
  Values<C, abi::spins> sum;
  Values<C, abi::spins> difference;
  QL_UNROLL for (int s = 0; s < abi::spins; ++s) {
    sum[s] = before(s) + (ahead[s] + behind[s]);
    difference[s] = ahead[s] - behind[s];
  }
  for_each<4>([&](auto mu) QL_LAMBDA {
    if ((slope.axes >> mu & 1) == 0) return;
    const C factor = C::splat(slope.along[mu]);
    for_each<abi::spins>([&](auto s) QL_LAMBDA {
      constexpr SpinEntry entry = gamma_entry(mu, s);
      sum[s] = real_madd(factor, rotated<entry.power>(difference[entry.column]), sum[s]);
    });
  });
  return sum;
}

}  // namespace
}  // namespace ql::kernels
