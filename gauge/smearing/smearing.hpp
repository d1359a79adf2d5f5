// Stout and APE smearing of links.
#pragma once

#include "gauge/gauge_field.hpp"
#include "gauge/paths.hpp"

namespace ql {

/// Each step multiplies a link from the left by a function of W, the sum of the plaquettes that end on it
/// backwards.
struct Smearing {
  enum class Kind {
    /// exp of the traceless anti-Hermitian part of weight W.
    stout,
    /// The projection to SU(N) of 1 - weight + weight times the mean of those plaquettes.
    ape,
  };

  Kind kind = Kind::stout;
  int steps = 0;
  /// rho or alpha.
  double weight = 0;
  /// With 3, links in t are neither changed nor used.
  int dimensions = axes;

  bool operator==(const Smearing&) const = default;
};

/// The W of each direction of these links, times a weight.
std::vector<PathSum> plaquettes_on(const LinkSubset& links, int dimensions, double weight);

/// `out` may be `in`, and keeps its links if a smeared one is not finite. The result is the same to the bit on
/// every back end. Collective.
void smear(GaugeField& out, const GaugeField& in, const Smearing& smearing);

}  // namespace ql
