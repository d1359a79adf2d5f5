#include "gauge/application_links.hpp"

#include <atomic>

#include "gauge/paths.hpp"

namespace ql {
namespace {

void multiply(ColourMatrix& u, std::complex<double> phase) {
  if (phase == 1.0) return;
  for (ColourVector& row : u)
    for (auto& entry : row) entry *= phase;
}

/// Sets matrix mu of out(x) to matrix mu of in(x + steps mu), which may lie on another rank. Collective.
void shift_matrices(FieldSpan out, FieldView in, int steps) {
  std::vector<PathSum> shifts(axes);
  for (int mu = 0; mu < axes; ++mu) shifts[mu] = {Path{{forward(mu)}, along(mu, steps)}};
  sum_paths(out, in, shifts);
}

/// openQCD marks open boundaries by zero links, and only its layout keeps the links on odd sites. Its operator
/// also drops the quarks on two time slices, so our operator on the same links would be a different one.
/// Collective.
void refuse_open_boundaries(FieldView like, GaugeField::LinkAt link_at) {
  const Geometry& geometry = like.lattice().geometry();
  std::atomic<bool> closed = false;
  for_each_site(like, [&](const Site& site) {
    if (geometry.origin[time_axis] + site.x[time_axis] == geometry.global[time_axis] - 1 &&
        link_at(site, time_axis) != ColourMatrix{})
      closed = true;
  });
  if (!like.lattice().comm().on_any_rank(closed))
    fail(Status::unsupported,
         "the links have open boundaries in time; only periodic gauge fields are supported");
}

}  // namespace

ApplicationLinks::ApplicationLinks(const Lattice& lattice, const LinkLayout& layout, const void* data,
                                   std::string_view name)
    : geometry_(lattice.geometry()),
      array_(geometry_, layout.array, {layout.sites, layout.links_per_site(), abi::colours}, data, name),
      sites_(layout.sites),
      signs_stated_(layout.signs_stated) {
  for (int direction = 0; direction < axes; ++direction) {
    const int mu = layout.direction_order[direction];
    slots_[mu] = direction * layout.links_per_site() / axes;
    inner_phases_[mu] = half_turns(layout.spread[mu] / geometry_.global[mu]);
    outer_phases_[mu] = inner_phases_[mu] * layout.boundary[mu];
  }
}

std::complex<double> ApplicationLinks::phase(const Coord& x, int mu, End end) const {
  const bool crosses = geometry_.origin[mu] + x[mu] == (end == End::leaving ? geometry_.global[mu] - 1 : 0);
  return crosses ? outer_phases_[mu] : inner_phases_[mu];
}

ColourMatrix ApplicationLinks::link(const Site& site, int mu, End end) const {
  array_.prefetch(site.next, slot_of(mu, end));
  ColourMatrix u = with_real_type(array_.precision(), [&]<class Theirs>(Theirs) {
    return matrix_from(array_.numbers<Theirs>(site.x, slot_of(mu, end)), 0);
  });
  multiply(u, std::conj(phase(site.x, mu, end)));
  return u;
}

bool ApplicationLinks::set_link(const Site& site, int mu, End end, ColourMatrix u) const {
  multiply(u, phase(site.x, mu, end));
  return with_real_type(array_.precision(), [&]<class Theirs>(Theirs) {
    const auto numbers = array_.numbers<Theirs>(site.x, slot_of(mu, end));
    set_matrix(numbers, 0, u);
    return is_finite(matrix_from(numbers, 0));
  });
}

void ApplicationLinks::import_to(GaugeField& gauge) const {
  RemovedPhases removed{.signs_stated = signs_stated_};
  for (int mu = 0; mu < axes; ++mu) {
    removed.boundary[mu] = outer_phases_[mu] * std::conj(inner_phases_[mu]);
    removed.spread[mu] = inner_phases_[mu];
  }
  if (sites_ == Sites::all) {
    gauge.import_links([&](const Site& site, int mu) { return link(site, mu, End::leaving); }, removed);
    return;
  }
  const Field leaving(gauge.lattice(), matrix_shape(axes));
  {
    const Field arriving(gauge.lattice(), matrix_shape(axes));
    {
      const CpuAccess<double> matrices(arriving[sites_]);
      for_each_site(arriving[sites_], [&](const Site& site) {
        for (int mu = 0; mu < axes; ++mu) set_matrix(matrices(site), mu, link(site, mu, End::arriving));
      });
    }
    shift_matrices(leaving, arriving, 1);
  }
  const CpuAccess<const double> shifted(leaving);
  const auto link_at = [&](const Site& site, int mu) {
    return geometry_.parity(site.x) == sites_ ? link(site, mu, End::leaving) : matrix_from(shifted(site), mu);
  };
  refuse_open_boundaries(leaving, link_at);
  gauge.import_links(link_at, removed);
}

bool ApplicationLinks::export_from(FieldView links) const {
  std::atomic<bool> finite = true;
  const auto put = [&](FieldView field, End end) {
    const CpuAccess<const double> matrices(field[sites_]);
    for_each_site(field[sites_], [&](const Site& site) {
      for (int mu = 0; mu < axes; ++mu)
        if (!set_link(site, mu, end, matrix_from(matrices(site), mu))) finite = false;
    });
  };
  if (sites_ != Sites::all) {
    const Field arriving(links.lattice(), links.shape());
    shift_matrices(arriving, links, -1);
    put(arriving, End::arriving);
  }
  put(links, End::leaving);
  return finite;
}

}  // namespace ql
