// Averages over the lattice of functions of the links. Collective.
#pragma once

#include <complex>

#include "lattice/field/field.hpp"

namespace ql {

/// These are 1 on unit links. Their sums over sites are exact, because openQCD holds a file to the last digits
/// of its plaquette.
double plaquette(FieldView links);
double rectangle(FieldView links);
double link_trace(FieldView links);
/// Along t.
std::complex<double> polyakov_loop(FieldView links);

/// From the field strength F_mu,nu = TA(clover leaves) / 4.
struct FieldStrength {
  /// The mean of -tr F^2, summed over the planes.
  double energy;
  /// The sum of -tr(F_xy F_zt - F_xz F_yt + F_xt F_yz) / (4 pi^2).
  double charge;
};
FieldStrength field_strength(FieldView links);

}  // namespace ql
