// Gauge observables, averaged or summed over the lattice. Every function here is collective.
#pragma once

#include <complex>

#include "gauge/matrix_field.hpp"

namespace ql {

/// These three are 1 on unit links. They are summed over sites without rounding, because openQCD checks the
/// plaquette in a file's header to its last digits.
double plaquette(MatrixView links);
double rectangle(MatrixView links);
double link_trace(MatrixView links);
/// The mean over sites of tr / N of the Polyakov loop along t.
std::complex<double> polyakov_loop(MatrixView links);

/// Observables of the field strength F_mu,nu = TA(clover leaves) / 4, where TA is the traceless anti-Hermitian
/// part.
struct FieldStrength {
  /// The energy density E: the mean over sites of -tr F^2, summed over the six planes.
  double energy;
  /// The topological charge: the sum over sites of -tr(F_xy F_zt - F_xz F_yt + F_xt F_yz) / (4 pi^2).
  double charge;
};
FieldStrength field_strength(MatrixView links);

}  // namespace ql
