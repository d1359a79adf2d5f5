// Masses as functions of time, from the mean correlators of an ensemble.
//
// A correlator is a list over all time slices, which counts t from the source.
#pragma once

#include "lattice/geometry/geometry.hpp"
#include "measure/derived.hpp"

namespace ql {

/// The part of a correlator from which masses are taken: the slices from the source to `last`.
struct TimeReach {
  int last;
  /// If time is periodic, a meson's correlator is averaged with its mirror image.
  bool is_periodic;
};

/// The reach ends in the middle of a periodic lattice, and otherwise on the last slice that has quarks.
TimeReach reach_of(const Geometry& geometry, int source_time);

struct MassCurve {
  /// A mass for each t from 0 to one less than the last slice of the reach.
  std::vector<Derived> masses;
  /// From this t on, the masses use a slice on which the correlator is within five errors of zero.
  int noise_from;
};

/// The mass that fits the slices t and t + 1, with a cosh if time is periodic and otherwise with an
/// exponential.
MassCurve meson_masses(const Samples& correlator, TimeReach reach);
/// log(C(t) / C(t + 1)). The mirror image is of no use, since it belongs to the baryon of opposite parity.
MassCurve baryon_masses(const Samples& correlator, TimeReach reach);
/// With A = a4_p and P = pion, [(A(t + 1) - A(t - 1)) / 2 + ca (P(t + 1) - 2 P(t) + P(t - 1))] / (2 P(t)). It
/// has no value at t = 0.
MassCurve pcac_masses(const Samples& a4_p, const Samples& pion, double ca, TimeReach reach);
/// midpoint(t) / pion(t), for a domain wall.
MassCurve residual_masses(const Samples& midpoint, const Samples& pion, TimeReach reach);

}  // namespace ql
