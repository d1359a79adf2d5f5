// The phases of boundary conditions.
#pragma once

#include <array>
#include <complex>

#include "base/coord.hpp"

namespace ql {

/// psi(x + L_mu) = phases[mu] psi(x)
using BoundaryPhases = std::array<std::complex<double>, axes>;
constexpr BoundaryPhases periodic{1, 1, 1, 1};

/// exp(i pi turns), exactly so at the multiples of one half.
std::complex<double> half_turns(double turns);

/// sign exp(i pi twist) on each axis.
BoundaryPhases boundary_phases(const std::array<double, axes>& signs, const std::array<double, axes>& twists);

}  // namespace ql
