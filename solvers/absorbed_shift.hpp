// A shift of a Wilson-type normal matrix, written as a twisted mass.
//
// If gamma5 A is Hermitian, then A^dagger A + mu^2 is the normal matrix of A + i mu gamma5. Multigrid can
// therefore solve a shifted system as two systems with a twisted mass.
#pragma once

#include <cmath>

#include "operators/linear_operator.hpp"

namespace ql {

/// For as long as this object lives, the normal matrix of `matrix` has gained the shift.
class AbsorbedShift {
 public:
  /// Whether this is possible. It is so for M with one twisted mass on all sites, and for the asymmetric Schur
  /// operator with none on the parity that is eliminated.
  static bool is_possible(const LinearOperator& matrix) {
    const MultigridParts* const parts = matrix.dirac.multigrid_parts();
    if (parts == nullptr) return false;
    if (matrix.sites() == Sites::all) return parts->twisted_masses().is_uniform();
    return matrix.schur_form() == SchurForm::asymmetric &&
           parts->twisted_masses().on(opposite(matrix.sites())) == 0;
  }

  AbsorbedShift(const LinearOperator& matrix, double shift)
      : parts_(*matrix.dirac.multigrid_parts()), own_(parts_.twisted_masses()) {
    ensure(is_possible(matrix), "a shift is absorbed only by a gamma5-hermitian matrix");
    const Sites sites = matrix.sites();
    const double raised = std::hypot(own_.on(sites), std::sqrt(shift));
    parts_.set_twisted_masses({sites == Sites::odd ? 0 : raised, sites == Sites::even ? 0 : raised});
  }
  AbsorbedShift(const AbsorbedShift&) = delete;
  AbsorbedShift& operator=(const AbsorbedShift&) = delete;
  ~AbsorbedShift() { parts_.set_twisted_masses(own_); }

 private:
  MultigridParts& parts_;
  TwistedMasses own_;
};

}  // namespace ql
