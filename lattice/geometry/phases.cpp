#include "lattice/geometry/phases.hpp"

#include <cmath>
#include <numbers>

namespace ql {

std::complex<double> half_turns(double turns) {
  const double reduced = std::remainder(turns, 2.0);
  if (std::abs(reduced) == 1) return -1;
  if (std::abs(reduced) == 0.5) return {0, 2 * reduced};
  return std::polar(1.0, std::numbers::pi * reduced);
}

BoundaryPhases boundary_phases(const std::array<double, axes>& signs, const std::array<double, axes>& twists) {
  BoundaryPhases phases;
  for (int axis = 0; axis < axes; ++axis) phases[axis] = signs[axis] * half_turns(twists[axis]);
  return phases;
}

}  // namespace ql
