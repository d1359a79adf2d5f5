// The phases of boundary conditions.
#pragma once

#include <array>
#include <complex>

#include "base/coord.hpp"

namespace ql {

/// psi(x + L_mu) = phases[mu] psi(x)
using BoundaryPhases = std::array<std::complex<double>, axes>;
constexpr BoundaryPhases periodic{1, 1, 1, 1};

/// Returns exp(i pi turns). The result is exact when `turns` is a multiple of one half.
std::complex<double> half_turns(double turns);

/// Returns signs[mu] exp(i pi twists[mu]) for each axis mu.
BoundaryPhases boundary_phases(const std::array<double, axes>& signs, const std::array<double, axes>& twists);

/// Writes a number as the arguments of a kernel hold it.
inline void set_parts(double (&parts)[2], std::complex<double> number) {
  parts[0] = number.real();
  parts[1] = number.imag();
}

}  // namespace ql
