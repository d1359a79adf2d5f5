#include "gauge/smearing/smearing.hpp"

#include "gauge/fixed_links.hpp"

namespace ql {

std::vector<PathSum> plaquettes_on(const TimeBoundary& boundary, const LinkSubset& links, int dimensions,
                                   double weight) {
  const double moves_at_start = boundary.starts_sf() ? 0 : 1;
  // A staple that leads away from a boundary touches it only if the link itself lies there.
  const auto of_spatial_link = [&](int side) {
    if (side == backward(time_axis)) return EndFactors{.end = 2};
    return EndFactors{.start = side == forward(time_axis) ? 2 * moves_at_start : moves_at_start};
  };
  std::vector<PathSum> sums(links.directions);
  for (int i = 0, mu = links.first; i < links.directions; ++i, ++mu)
    for (int side = 0; side < 2 * dimensions; ++side)
      if (side / 2 != mu)
        sums[i].push_back({{side, forward(mu), side ^ 1, backward(mu)},
                           {},
                           weight,
                           mu != time_axis ? of_spatial_link(side) : EndFactors{}});
  return sums;
}

void smear(GaugeField& out, const GaugeField& in, const Smearing& smearing) {
  Lattice& lattice = in.lattice();
  const MatrixView thin = in.links();
  MatrixField links(lattice, thin.shape());
  copy(links, thin);

  const bool stout = smearing.kind == Smearing::Kind::stout;
  const std::vector<PathSum> plaquettes =
      plaquettes_on(lattice.time_boundary(), {.directions = smearing.dimensions}, smearing.dimensions,
                    stout ? smearing.weight : smearing.weight / (2 * (smearing.dimensions - 1)));
  const MatrixField sums(lattice, matrix_shape(smearing.dimensions));
  for (int step = 0; step < smearing.steps; ++step) {
    sum_paths(sums, links, plaquettes);
    if (stout) {
      exponentiate_onto(links, sums, 1);
    } else {
      project_onto(links, sums, 1 - smearing.weight);
      impose_boundary(links);
    }
  }
  out.adopt(std::move(links));
}

}  // namespace ql
