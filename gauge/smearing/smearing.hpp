// Stout and APE smearing of links.
#pragma once

#include "gauge/gauge_field.hpp"
#include "gauge/paths.hpp"

namespace ql {

/// Each step multiplies a link U_mu(x) from the left by a function of W = (sum of staples) U_mu(x)^dagger. W is
/// a sum of plaquettes that begin and end at x.
struct Smearing {
  enum class Kind {
    /// The function is exp(TA(weight W)), where TA is the traceless anti-Hermitian part.
    stout,
    /// The function is the projection to SU(N) of 1 - weight + weight times the mean of the plaquettes in W.
    ape,
  };

  Kind kind = Kind::stout;
  int steps = 0;
  /// The weight is rho for stout smearing, and alpha for APE.
  double weight = 0;
  /// If this is 3, links in t are neither changed nor used.
  int dimensions = axes;

  bool operator==(const Smearing&) const = default;
};

/// The paths of weight W, for each direction in `links`. See Smearing for W.
///
/// A spatial link on an open boundary has only one staple in t, which counts twice. A fixed link has no
/// staples.
std::vector<PathSum> plaquettes_on(const TimeBoundary& boundary, const LinkSubset& links, int dimensions,
                                   double weight);

/// `out` may be `in`. If a smeared link is not finite, this refuses and `out` keeps its earlier links. The
/// result is the same, bit for bit, on every back end. Collective.
void smear(GaugeField& out, const GaugeField& in, const Smearing& smearing);

}  // namespace ql
