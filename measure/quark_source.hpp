// The sources of a propagator: one column for each component of a quark, all on one time slice.
#pragma once

#include <cstdint>
#include <optional>

#include "gauge/update/gauge_fixing.hpp"
#include "lattice/field/batches.hpp"
#include "measure/quark_smearing.hpp"

namespace ql {

struct SourceSettings {
  enum class Kind {
    /// The source is 1 at the position.
    point,
    /// The source is 1 on the whole time slice of the position, in the gauge `wall_gauge`.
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
  /// How a wall's slice is brought to Coulomb gauge. With g the transformation to that gauge, the source is
  /// g(x)^dagger times the wall, so it and its propagator belong to the links as given. If this is empty, the
  /// wall is 1 in the gauge of those links.
  std::optional<GaugeFixing> wall_gauge = GaugeFixing{};
  /// Gives a wall the profile exp(-r^2 / radius^2), where r is the shortest distance from the position.
  std::optional<double> radius{};

  QuarkSmearing gaussian() const { return {width, steps, smearing}; }
};

/// Everything here is collective.
class QuarkSource {
 public:
  /// Refuses a position outside the lattice. For a wall it fixes the gauge, and fails if that does not
  /// converge.
  QuarkSource(const GaugeField& gauge, const BoundaryPhases& boundary, const SourceSettings& settings);

  int time() const { return settings_.position[time_axis]; }
  /// Empty unless the source is a wall in Coulomb gauge.
  const std::optional<GaugeFixingReport>& gauge_fixing() const { return gauge_fixing_; }
  /// Writes these columns to the first sources of a 64-bit field on all sites, and sets its other sources to
  /// zero.
  void fill(FieldSpan field, Batch columns);

 private:
  void prepare_wall(const GaugeField& gauge, const BoundaryPhases& boundary);

  SourceSettings settings_;
  std::uint64_t seed_ = 0;
  /// These two are as abi::FillSource takes them.
  Buffer profile_;
  std::optional<MatrixField> transformation_;
  std::optional<GaugeFixingReport> gauge_fixing_;
  std::optional<QuarkSmearer> smearer_;
};

}  // namespace ql
