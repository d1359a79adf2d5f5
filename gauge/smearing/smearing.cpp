#include "gauge/smearing/smearing.hpp"

namespace ql {

std::vector<PathSum> plaquettes_on(const LinkSubset& links, int dimensions, double weight) {
  std::vector<PathSum> sums(links.directions);
  for (int i = 0, mu = links.first; i < links.directions; ++i, ++mu)
    for (int side = 0; side < 2 * dimensions; ++side)
      if (side / 2 != mu) sums[i].push_back({{side, forward(mu), side ^ 1, backward(mu)}, {}, weight});
  return sums;
}

void smear(GaugeField& out, const GaugeField& in, const Smearing& smearing) {
  Lattice& lattice = in.lattice();
  const MatrixView thin = in.links();
  MatrixField links(lattice, thin.shape());
  copy(links, thin);

  const bool stout = smearing.kind == Smearing::Kind::stout;
  const std::vector<PathSum> plaquettes =
      plaquettes_on({.directions = smearing.dimensions}, smearing.dimensions,
                    stout ? smearing.weight : smearing.weight / (2 * (smearing.dimensions - 1)));
  const MatrixField sums(lattice, matrix_shape(smearing.dimensions));
  for (int step = 0; step < smearing.steps; ++step) {
    sum_paths(sums, links, plaquettes);
    if (stout) {
      exponentiate_onto(links, sums, 1);
    } else {
      project_onto(links, sums, 1 - smearing.weight);
    }
  }
  out.adopt(std::move(links));
}

}  // namespace ql
