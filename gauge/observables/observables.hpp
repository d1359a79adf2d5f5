// Gauge observables, averaged or summed over the lattice. Every function here is collective.
#pragma once

#include <complex>

#include "gauge/paths.hpp"

namespace ql {

/// The mean over sites of Re tr / N of a sum of closed paths. Like the other means, it is summed over sites
/// without rounding, because openQCD checks the plaquette in a file's header to its last digits.
double mean_loop_sum(MatrixView links, const PathSum& loops);
/// The mean of Re tr / N over these loops and over the sites of each time slice.
Reals mean_loop_by_slice(MatrixView links, const PathSum& loops);

/// These are 1 on unit links. They are means over the loops that exist, in which a loop within a boundary in
/// time has half the weight of the others.
double plaquette(MatrixView links);
double rectangle(MatrixView links);

/// The numbers in the headers of files. The first takes the stored links as periodic. The second divides the
/// sum over all plaquettes, those of slice N included, by six times the number of stored sites.
double periodic_plaquette(MatrixView links);
double openqcd_plaquette(MatrixView links);
double link_trace(MatrixView links);

/// The mean over sites of tr / N of the Polyakov loop along t.
std::complex<double> polyakov_loop(MatrixView links);

/// Observables of the field strength F_mu,nu = TA(clover leaves) / 4, where TA is the traceless anti-Hermitian
/// part.
struct FieldStrength {
  /// The energy density E: the mean over sites of -tr F^2, summed over the six planes. Boundaries in time
  /// distort it, so with them the mean is over the slices that are at least a quarter of the way from either.
  double energy;
  /// The topological charge: the sum over sites of -tr(F_xy F_zt - F_xz F_yt + F_xt F_yz) / (4 pi^2).
  double charge;
  /// With boundaries in time, the energy density and the charge of each slice, which are zero on a boundary.
  Reals energy_by_slice{}, charge_by_slice{};
};
FieldStrength field_strength(MatrixView links, Workspace& workspace, const Shortcuts& shortcuts = {});
inline FieldStrength field_strength(MatrixView links) {
  Workspace workspace(links.lattice());
  return field_strength(links, workspace);
}

}  // namespace ql
