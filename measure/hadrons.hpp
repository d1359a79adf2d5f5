// The usual correlators at rest of hadrons whose quarks all have one propagator S.
#pragma once

#include "measure/contractions.hpp"

namespace ql {

/// Each list is indexed by t, counted from the origin. No sign is applied for a boundary.
struct Hadrons {
  /// tr(gamma5 S^dagger gamma5 Gamma_n S Gamma_n). Number 15 is |S|^2.
  std::array<std::vector<double>, gamma_count> mesons;
  /// -tr(S^dagger gamma_t S)
  std::vector<double> a4_p;
  /// These are traced with (1 + gamma_t)(1 - i gamma_x gamma_y) / 2. They are empty unless there are three
  /// colours.
  std::vector<Complex> nucleon, delta;
};

/// Collective.
Hadrons hadrons(FieldView propagator);

}  // namespace ql
