// Rational functions of X = S^dagger S, where S is the Schur operator of a single flavour or a doublet.
#pragma once

#include "hmc/monomials/monomial_solver.hpp"
#include "hmc/rational/zolotarev.hpp"

namespace ql {

/// An approximation to the inverse square root that the user has fixed, and whose error is left to reweighting.
struct FixedRational {
  /// The range of the singular values of S, when M is normalised with a mass.
  double least, most;
  int poles;

  /// The function of X, in the normalisation that the operator has.
  InverseRoot for_operator(DiracOperator& dirac) const;
};

struct SpectralRange {
  double lowest, bound;

  /// An approximation with room for the spectrum to move. Each factor of two in the range costs about one pole.
  InverseRoot covered(double accuracy) const { return {lowest / 32, 2 * bound, accuracy}; }
};

/// Estimates the range of X. The start vector is fixed, so the result depends on the links alone. Collective.
SpectralRange spectral_range(Sea& sea, const LinearOperator& schur);

/// Returns (constant + the sum of residues[l] / (X + poles[l])) b. Collective.
Workspace::Loan apply_fractions(Sea& sea, const MonomialSolves& solves, const LinearOperator& schur,
                                double constant, const std::vector<double>& residues,
                                const std::vector<double>& poles, FieldView b);

}  // namespace ql
