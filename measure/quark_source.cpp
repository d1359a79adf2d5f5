#include "measure/quark_source.hpp"

#include <cmath>
#include <numbers>

#include "lattice/field/random.hpp"
#include "lattice/field/site_access.hpp"

namespace ql {
namespace {

std::shared_ptr<const GaugeField> spatial_links(const GaugeField& gauge, const Smearing& smearing) {
  auto spatial = std::make_shared<GaugeField>(gauge.lattice());
  smear(*spatial, gauge, smearing);
  Field links(gauge.lattice(), gauge.links().shape());
  copy(links, spatial->links());
  {
    const CpuAccess<double> access(links);
    for_each_site(links, [&](const Site& site) {
      for (int k = 0; k < abi::matrix_size; ++k) access(site).set(time_axis * abi::matrix_size + k, 0);
    });
  }
  spatial->adopt(std::move(links));
  return spatial;
}

void check_position(const SourceSettings& settings, const Coord& dims) {
  for (int axis = 0; axis < axes; ++axis)
    if (settings.position[axis] < 0 || settings.position[axis] >= dims[axis])
      refuse("the source lies outside the lattice {}: its {} is {}, and counts from 0", extents_text(dims),
             axis_names[axis], settings.position[axis]);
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
  check_position(settings, gauge.lattice().geometry().global);
  if (settings.kind == SourceSettings::Kind::noise) seed_ = settings.seed ? *settings.seed : gauge.checksum();
  if (settings.kind != SourceSettings::Kind::gaussian) return;
  gauge.lattice().require_sound(KernelFamily::wilson);
  spatial_dslash_.emplace(spatial_links(gauge, settings.smearing), Compression::off).set_boundary(boundary);
}

std::complex<double> QuarkSource::value_at(const Geometry& geometry, const Coord& x) const {
  const Coord global = geometry.origin + x;
  if (global[time_axis] != time()) return 0;
  if (settings_.kind == SourceSettings::Kind::wall) return 1;
  if (settings_.kind != SourceSettings::Kind::noise) return global == settings_.position ? 1 : 0;
  SiteRandom random(seed_, RandomUse::noise_source, geometry.global_index(x), 0);
  const auto part = [&] { return (random.uniform() > 0.5 ? 1 : -1) / std::numbers::sqrt2; };
  return {part(), part()};
}

void QuarkSource::fill(FieldSpan field, Batch columns) {
  zero(field);
  {
    const CpuAccess<double> access(field);
    for_each_site(field, [&](const Site& site) {
      const std::complex<double> value = value_at(field.lattice().geometry(), site.x);
      for (int i = 0; i < columns.count && value != 0.0; ++i) access(site, i).set(columns.first + i, value);
    });
  }
  if (spatial_dslash_) spread(field, *spatial_dslash_);
}

void QuarkSource::spread(FieldSpan field, WilsonDslash& dslash) const {
  const double weight = settings_.width * settings_.width / (4 * settings_.steps);
  const auto times = [](double factor) { return abi::DiagonalTerm{nullptr, 0, factor, 0, nullptr}; };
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
