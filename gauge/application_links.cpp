#include "gauge/application_links.hpp"

#include "gauge/boundary_marks.hpp"
#include "gauge/paths.hpp"

namespace ql {
namespace {

/// Sets matrix mu of out(x) to matrix mu of in(x + steps mu), which may lie on another rank. Collective.
void shift_matrices(MatrixSpan out, MatrixView in, int steps) {
  std::vector<PathSum> shifts(axes);
  for (int mu = 0; mu < axes; ++mu) shifts[mu] = wrapping({Path{{forward(mu)}, along(mu, steps)}});
  sum_paths(out, in, shifts);
}

}  // namespace

ApplicationLinks::ApplicationLinks(const Lattice& lattice, const LinkLayout& layout, const void* data,
                                   std::string_view name)
    : geometry_(lattice.geometry()),
      array_(geometry_, layout.array, {layout.sites, layout.links_per_site(), abi::colours}, data, name,
             lattice.device()),
      sites_(layout.sites),
      signs_stated_(layout.signs_stated),
      staggered_(layout.staggered) {
  for (int direction = 0; direction < axes; ++direction) {
    const int mu = layout.direction_order[direction];
    slots_[mu] = direction * layout.links_per_site() / axes;
    inner_phases_[mu] = half_turns(layout.spread[mu] / geometry_.global[mu]);
    outer_phases_[mu] = inner_phases_[mu] * layout.boundary[mu];
  }
}

bool ApplicationLinks::transfer(MatrixView links, FieldUse use, End end) const {
  abi::CopyLinks args{};
  args.signs = signs_of(staggered_);
  for (int mu = 0; mu < axes; ++mu) {
    args.slots[mu] = slots_[mu] + (end == End::arriving ? 1 : 0);
    args.boundary[mu] = end == End::leaving ? geometry_.global[mu] - 1 : 0;
    set_parts(args.inner_phases[mu], inner_phases_[mu]);
    set_parts(args.outer_phases[mu], outer_phases_[mu]);
  }
  return copy_by_layout(links[sites_], use, array_, [&](const LayoutCall& call) {
    abi::CopyLinks own = args;
    own.links = call.field;
    own.array = call.array;
    own.not_finite = call.not_finite;
    (use == FieldUse::read ? call.kernels.export_links : call.kernels.import_links)(own, call.map, {},
                                                                                    call.vectors);
  });
}

MatrixField ApplicationLinks::as_given(Lattice& lattice) const {
  MatrixField leaving(lattice, matrix_shape(axes));
  if (sites_ != Sites::all) {
    const MatrixField arriving(lattice, matrix_shape(axes));
    transfer(arriving, FieldUse::written, End::arriving);
    shift_matrices(leaving, arriving, 1);
  }
  transfer(leaving, FieldUse::written, End::leaving);
  return leaving;
}

void ApplicationLinks::import_to(GaugeField& gauge) const {
  RemovedPhases removed{.signs_stated = signs_stated_};
  for (int mu = 0; mu < axes; ++mu) {
    removed.boundary[mu] = outer_phases_[mu] * std::conj(inner_phases_[mu]);
    removed.spread[mu] = inner_phases_[mu];
  }
  MatrixField links = as_given(gauge.lattice());
  // Only openQCD's layout keeps the links on odd sites. Other applications may apply the periodic operator to
  // links that look like those of a boundary, but openQCD drops the quarks there.
  const bool is_openqcd = sites_ != Sites::all;
  if (is_openqcd || !geometry_.time_boundary.is_periodic())
    BoundaryMarks(links, is_openqcd ? BoundaryMarks::Search::plaquettes : BoundaryMarks::Search::links)
        .require_fit();
  gauge.import_links(std::move(links), removed);
}

bool ApplicationLinks::export_from(MatrixView links) const {
  bool finite = true;
  if (sites_ != Sites::all) {
    const MatrixField arriving(links.lattice(), links.shape());
    shift_matrices(arriving, links, -1);
    finite = transfer(arriving, FieldUse::read, End::arriving);
  }
  return transfer(links, FieldUse::read, End::leaving) && finite;
}

}  // namespace ql
