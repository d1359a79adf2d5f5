// From the quark content of a simulation to its list of monomials.
#pragma once

#include "hmc/action.hpp"

namespace ql {

/// Two degenerate flavours, one single flavour, or both.
struct Flavours {
  /// The two flavours, and then Hasenbusch's heavier quarks. The determinant of each is divided by that of the
  /// next. With domain walls the last is divided by that of the Pauli-Villars operator.
  std::vector<Quarks> pair{};
  std::optional<Quarks> single{};
  MonomialSolves solves{};
  /// The integrator's level for each factor of the pair, and for the single flavour.
  std::vector<int> pair_levels{};
  int single_level = 0;
};

/// The order of the list fixes the order in which the pseudofermions take their random numbers.
std::vector<MonomialSettings> monomials_of(const Flavours& flavours);

}  // namespace ql
