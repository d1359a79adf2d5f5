// From the quark content of a simulation to its list of monomials.
#pragma once

#include "hmc/action.hpp"

namespace ql {

/// Luescher and Palombi's twisted mass mu on the odd sites, which keeps the solves of two light flavours away
/// from zero modes. With X = S^dagger S, they then have the weight det(X + mu^2), or in the second form
/// det(X + mu^2)^2 / det(X + 2 mu^2).
struct Regulator {
  /// The quarks without it.
  Quarks physical;
  /// For the second form, the quarks with sqrt(2) mu.
  std::optional<Quarks> wider{};
};

/// Two degenerate flavours, one single flavour or doublet, or both.
struct Flavours {
  /// The two flavours, and then Hasenbusch's heavier quarks. The determinant of each is divided by that of the
  /// next. With domain walls the last is divided by that of the Pauli-Villars operator.
  std::vector<Quarks> pair{};
  std::optional<Quarks> single{};
  MonomialSolves solves{};
  /// The integrator's level for each factor of the pair, and for the single flavour.
  std::vector<int> pair_levels{};
  int single_level = 0;
  /// If this is given, the first of `pair` has its twisted mass.
  std::optional<Regulator> regulator{};
  std::optional<FixedRational> rational{};
  /// A second single flavour, which only staggered quarks can have. It is on the level of the first.
  std::optional<Quarks> charm{};

  /// Their number, if they are staggered quarks.
  int count() const { return (pair.empty() ? 0 : 2) + (single ? 1 : 0) + (charm ? 1 : 0); }
};

/// The order of the list fixes the order in which the pseudofermions take their random numbers.
std::vector<MonomialSettings> monomials_of(const Flavours& flavours);

}  // namespace ql
