// The weights of the eight directions in Wilson's hopping term.
#pragma once

#include <array>

#include "kernels/abi/backend.hpp"

namespace ql {

/// The order is +x, -x, +y, ..., -t. The weight of +mu multiplies (1 - gamma_mu) U_mu(x) psi(x + mu). Opposite
/// directions may differ, as with a chemical potential. Dagger::yes still gives the true adjoint, so the
/// weights need not be swapped for it.
using DirectionWeights = std::array<double, abi::directions>;

constexpr DirectionWeights anisotropy(double spatial) {
  return {spatial, spatial, spatial, spatial, spatial, spatial, 1, 1};
}

}  // namespace ql
