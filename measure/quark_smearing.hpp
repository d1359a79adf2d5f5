// Gaussian smearing of quark fields, with momentum.
#pragma once

#include "gauge/smearing/smearing.hpp"
#include "operators/covariant_hops.hpp"

namespace ql {

/// The smearing is (1 + width^2 / (4 steps) Laplacian)^steps, with the covariant Laplacian in x, y and z.
struct QuarkSmearing {
  double width = 0;
  int steps = 0;
  /// The smearing of the links in the Laplacian.
  Smearing links{};
  /// The plane wave exp(i k x) that is damped least, with k in units of 2 pi / L.
  std::array<double, 3> momentum{};
  /// The distance to the Laplacian's neighbours. It is 2 for staggered quarks, whose tastes would mix
  /// otherwise.
  int spacing = 1;

  bool operator==(const QuarkSmearing&) const = default;
};

/// Refuses too few steps for the width.
void require_stable(const QuarkSmearing& smearing);

/// Everything here is collective.
class QuarkSmearer {
 public:
  /// Keeps a copy of what it needs of the links.
  QuarkSmearer(const GaugeField& gauge, const BoundaryPhases& boundary, const QuarkSmearing& smearing);

  /// Smears a field on all sites, in 64 or 32 bits. `out` may be `in`. With a `time`, the other slices are
  /// copied.
  void apply(FieldSpan out, FieldView in, std::optional<int> time = {});
  void apply(FieldSpan field, std::optional<int> time = {}) { apply(field, field, time); }

 private:
  QuarkSmearing smearing_;
  CovariantHops hops_;
};

}  // namespace ql
