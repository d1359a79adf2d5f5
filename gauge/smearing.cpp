#include "gauge/smearing.hpp"

#include "gauge/paths.hpp"

namespace ql {
namespace {

std::vector<PathSum> plaquettes_on_links(int dimensions, double weight) {
  std::vector<PathSum> sums(dimensions);
  for (int mu = 0; mu < dimensions; ++mu)
    for (int side = 0; side < 2 * dimensions; ++side)
      if (side / 2 != mu) sums[mu].push_back({{side, forward(mu), side ^ 1, backward(mu)}, {}, weight});
  return sums;
}

}  // namespace

void smear(GaugeField& out, const GaugeField& in, const Smearing& smearing) {
  Lattice& lattice = in.lattice();
  const FieldView thin = in.links();
  Field links(lattice, thin.shape());
  copy(links, thin);

  const bool stout = smearing.kind == Smearing::Kind::stout;
  const std::vector<PathSum> plaquettes = plaquettes_on_links(
      smearing.dimensions, stout ? smearing.weight : smearing.weight / (2 * (smearing.dimensions - 1)));
  const Field sums(lattice, matrix_shape(smearing.dimensions));
  const abi::Rotate args{.links = links.data(),
                         .sums = sums.data(),
                         .links_per_site = axes,
                         .sums_per_site = smearing.dimensions,
                         .offset = stout ? 0 : 1 - smearing.weight,
                         .map = stout ? abi::ToGroup::exponential : abi::ToGroup::projection,
                         .live_lanes = links.tiling().live_lanes()};
  for (int step = 0; step < smearing.steps; ++step) {
    sum_paths(sums, links, plaquettes);
    for_each_range(links, [&](int, Range vectors) { lattice.backend().links->rotate(args, vectors); });
  }
  out.adopt(std::move(links));
}

}  // namespace ql
