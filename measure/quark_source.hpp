// The sources of a propagator: one column for each component of a quark, all on one time slice.
#pragma once

#include <cstdint>
#include <optional>

#include "gauge/smearing/smearing.hpp"
#include "lattice/field/batches.hpp"
#include "operators/wilson/wilson_dslash.hpp"

namespace ql {

struct SourceSettings {
  enum class Kind {
    /// The source is 1 at the position.
    point,
    /// The source is 1 on the whole time slice of the position.
    wall,
    /// The source is (+-1 +- i) / sqrt 2 on that time slice, random at each site and the same in every column.
    noise,
    /// The source is (1 + width^2 / (4 steps) Laplacian)^steps applied to the point source, with the covariant
    /// Laplacian in x, y and z.
    gaussian,
  };

  Kind kind = Kind::point;
  Coord position{};
  /// The seed of the noise. By default it is the checksum of the links, so that each configuration gets its own
  /// noise.
  std::optional<std::uint64_t> seed{};
  double width = 0;
  int steps = 0;
  /// The smearing of the links in the Laplacian.
  Smearing smearing{};
};

/// Refuses a Gaussian source with too few steps for its width.
void require_stable_smearing(const SourceSettings& settings);

/// Everything here is collective.
class QuarkSource {
 public:
  /// Refuses a position outside the lattice.
  QuarkSource(const GaugeField& gauge, const BoundaryPhases& boundary, const SourceSettings& settings);

  int time() const { return settings_.position[time_axis]; }
  /// Writes these columns to the first sources of a 64-bit field on all sites, and sets its other sources to
  /// zero.
  void fill(FieldSpan field, Batch columns);

 private:
  void spread(FieldSpan field, WilsonDslash& dslash) const;

  SourceSettings settings_;
  std::uint64_t seed_ = 0;
  /// The Dslash from which the Laplacian is made. Its weights in t are zero.
  std::optional<WilsonDslash> spatial_dslash_;
};

}  // namespace ql
