#include "gauge/application_links.hpp"

#include "gauge/link_checks.hpp"
#include "gauge/paths.hpp"

namespace ql {
namespace {

/// Sets matrix mu of out(x) to matrix mu of in(x + steps mu), which may lie on another rank. Collective.
void shift_matrices(MatrixSpan out, MatrixView in, int steps) {
  std::vector<PathSum> shifts(axes);
  for (int mu = 0; mu < axes; ++mu) shifts[mu] = {Path{{forward(mu)}, along(mu, steps)}};
  sum_paths(out, in, shifts);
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

bool ApplicationLinks::transfer(MatrixView links, FieldUse use, End end) const {
  abi::CopyLinks args{};
  args.array = array_.for_kernels();
  for (int mu = 0; mu < axes; ++mu) {
    args.slots[mu] = slots_[mu] + (end == End::arriving ? 1 : 0);
    args.boundary[mu] = end == End::leaving ? geometry_.global[mu] - 1 : 0;
    set_parts(args.inner_phases[mu], inner_phases_[mu]);
    set_parts(args.outer_phases[mu], outer_phases_[mu]);
  }
  const abi::LayoutKernels& kernels = *links.lattice().backend().layout;
  return copy_on_cpu(links[sites_], use, use == FieldUse::written ? kernels.import_links : kernels.export_links,
                     args, &abi::CopyLinks::links);
}

void ApplicationLinks::import_to(GaugeField& gauge) const {
  RemovedPhases removed{.signs_stated = signs_stated_};
  for (int mu = 0; mu < axes; ++mu) {
    removed.boundary[mu] = outer_phases_[mu] * std::conj(inner_phases_[mu]);
    removed.spread[mu] = inner_phases_[mu];
  }
  MatrixField leaving(gauge.lattice(), matrix_shape(axes));
  if (sites_ != Sites::all) {
    const MatrixField arriving(gauge.lattice(), matrix_shape(axes));
    transfer(arriving, FieldUse::written, End::arriving);
    shift_matrices(leaving, arriving, 1);
  }
  transfer(leaving, FieldUse::written, End::leaving);
  // openQCD marks open boundaries by zero links, and only its layout keeps the links on odd sites. Its operator
  // also drops the quarks on two time slices, so our operator on the same links would be a different one.
  if (sites_ != Sites::all && !survey_links(leaving).closes_time)
    fail(Status::unsupported,
         "the links have open boundaries in time; only periodic gauge fields are supported");
  gauge.import_links(std::move(leaving), removed);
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
