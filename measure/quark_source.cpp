#include "measure/quark_source.hpp"

#include <cmath>
#include <numbers>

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

void require_stable_smearing(const SourceSettings& settings) {
  // The eigenvalues of the free Laplacian reach down to -12, and a step must not multiply that mode by less
  // than -1.
  if (const double least = std::ceil(1.5 * settings.width * settings.width); settings.steps < least)
    refuse("a Gaussian source of width {} needs at least {} steps, not {}: with fewer, its roughest modes grow",
           settings.width, least, settings.steps);
}

QuarkSource::QuarkSource(const GaugeField& gauge, const BoundaryPhases& boundary,
                         const SourceSettings& settings)
    : settings_(settings) {
  require_stable_smearing(settings);
  check_position(settings, gauge.lattice().geometry());
  if (settings.kind == SourceSettings::Kind::noise) seed_ = settings.seed ? *settings.seed : gauge.checksum();
  if (settings.kind == SourceSettings::Kind::wall) prepare_wall(gauge, boundary);
  if (settings.kind != SourceSettings::Kind::gaussian) return;
  gauge.lattice().require_sound(KernelFamily::wilson);
  const auto smeared = std::make_shared<GaugeField>(gauge.lattice());
  smear(*smeared, gauge, settings.smearing);
  spatial_dslash_.emplace(smeared, Compression::off).set_boundary(boundary);
  spatial_dslash_->set_weights({1, 1, 1, 1, 1, 1, 0, 0});
}

void QuarkSource::prepare_wall(const GaugeField& gauge, const BoundaryPhases& boundary) {
  Lattice& lattice = gauge.lattice();
  if (settings_.radius) {
    const double radius = *settings_.radius;
    if (!(radius > 0)) refuse("the radius of a wall source must be positive, not {}", radius);
    lattice.comm().together([&] {
      profile_ = {*lattice.backend().memory,
                  gaussian_profile(settings_.position, radius, lattice.geometry().global, boundary)};
    });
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
  if (spatial_dslash_) spread(field, *spatial_dslash_);
}

void QuarkSource::spread(FieldSpan field, WilsonDslash& dslash) const {
  const double weight = settings_.width * settings_.width / (4 * settings_.steps);
  const auto times = [](double factor) { return abi::DiagonalTerm{nullptr, 0, factor, 0, nullptr, 0}; };
  const Field other(field.lattice(), field.shape());
  FieldSpan from = field;
  FieldSpan to = other;
  // The gamma matrices cancel in H + H^dagger, which leaves twice the sum over the neighbours.
  for (int step = 0; step < settings_.steps; ++step, std::swap(from, to)) {
    dslash.apply({to, times(weight / 2), from, times(1 - 6 * weight), from.data()}, Dagger::no);
    dslash.apply({to, times(weight / 2), from, times(1), to.data()}, Dagger::yes);
  }
  copy(field, from);
}

}  // namespace ql
