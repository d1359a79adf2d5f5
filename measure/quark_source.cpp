#include "measure/quark_source.hpp"

#include <cmath>

#include "lattice/field/random.hpp"

namespace ql {
namespace {

void check_position(const SourceSettings& settings, const Geometry& geometry) {
  const Coord& dims = geometry.global;
  for (int axis = 0; axis < axes; ++axis)
    if (settings.position[axis] < 0 || settings.position[axis] >= dims[axis])
      refuse("the source lies outside the lattice {}: its {} is {}, and counts from 0", extents_text(dims),
             axis_names[axis], settings.position[axis]);
  if (!geometry.is_inner_slice(settings.position[time_axis]))
    refuse(
        "the source lies on the boundary t={}, where quarks vanish: with time_boundary={}, its t must be from "
        "{} to {}",
        settings.position[time_axis], geometry.time_boundary.name(), geometry.first_inner_slice(),
        geometry.far_slice() - 1);
}

/// The factors of a Gaussian profile along x, y and z. A site whose shortest way from the position crosses the
/// boundary takes that boundary's phase, so the profile is the same wherever the position lies.
std::vector<Complex> gaussian_profile(const Coord& position, double radius, const Coord& dims,
                                      const BoundaryPhases& boundary) {
  std::vector<Complex> factors;
  for (int axis = 0; axis < time_axis; ++axis)
    for (int x = 0; x < dims[axis]; ++x) {
      int offset = x - position[axis];
      Complex phase = 1;
      if (2 * offset > dims[axis]) {
        offset -= dims[axis];
        phase = boundary[axis];
      } else if (2 * offset <= -dims[axis]) {
        offset += dims[axis];
        phase = std::conj(boundary[axis]);
      }
      factors.push_back(phase * std::exp(-std::pow(offset / radius, 2)));
    }
  return factors;
}

}  // namespace

QuarkSource::QuarkSource(const GaugeField& gauge, const BoundaryPhases& boundary,
                         const SourceSettings& settings)
    : settings_(settings) {
  check_position(settings, gauge.lattice().geometry());
  if (settings.kind == SourceSettings::Kind::noise) seed_ = settings.seed ? *settings.seed : gauge.checksum();
  if (settings.kind == SourceSettings::Kind::wall) prepare_wall(gauge, boundary);
  if (settings.kind == SourceSettings::Kind::gaussian) smearer_.emplace(gauge, boundary, settings.gaussian());
}

void QuarkSource::prepare_wall(const GaugeField& gauge, const BoundaryPhases& boundary) {
  Lattice& lattice = gauge.lattice();
  if (settings_.radius) {
    const double radius = *settings_.radius;
    if (!(radius > 0)) refuse("the radius of a wall source must be positive, not {}", radius);
    profile_ = lattice.copy_of<Complex>(
        gaussian_profile(settings_.position, radius, lattice.geometry().global, boundary));
  }
  if (!settings_.wall_gauge) return;
  GaugeFixing fixing = *settings_.wall_gauge;
  fixing.slice = time();
  gauge_fixing_ = find_gauge_transformation(transformation_.emplace(lattice, matrix_shape(1)), gauge, fixing);
}

void QuarkSource::fill(FieldSpan field, Batch columns) {
  zero(field);
  abi::FillSource args{.field = field.data(),
                       .sources = field.shape().sources,
                       .components = field.shape().components,
                       .first_column = columns.first,
                       .columns = columns.count,
                       .kind = abi::FillSource::Kind::point,
                       .position = {},
                       .random = random_stream(seed_, RandomUse::noise_source),
                       .profile = profile_.as<double>(),
                       .transformation = transformation_ ? transformation_->data() : nullptr};
  if (settings_.kind == SourceSettings::Kind::wall) args.kind = abi::FillSource::Kind::wall;
  if (settings_.kind == SourceSettings::Kind::noise) args.kind = abi::FillSource::Kind::noise;
  std::ranges::copy(settings_.position, args.position);
  run_at_sites(field, field.lattice().backend().sites->fill_source, args);
  if (smearer_) smearer_->apply(field, time());
}

}  // namespace ql
