#include "gauge/observables.hpp"

#include "gauge/gauge_field.hpp"
#include "gauge/paths.hpp"
#include "lattice/reduction.hpp"

namespace ql {
namespace {

/// The mean over sites of the sum of Re tr / N.
double mean_trace(FieldView matrices) {
  const Lattice& lattice = matrices.lattice();
  const Reduction reduction(matrices, 1, Reduction::Exact::always);
  for_each_range(matrices, [&](int part, Range vectors) {
    lattice.backend().links->trace({matrices.data(), matrices.shape().depth, reduction.sums(part)}, vectors);
  });
  return reduction.finish()[0].real() / abi::colours / static_cast<double>(volume(lattice.geometry().global));
}

}  // namespace

double plaquette(FieldView links) {
  PathSum loops;
  for (int mu = 0; mu < axes; ++mu)
    for (int nu = mu + 1; nu < axes; ++nu) loops.push_back(clover_leaves(mu, nu).front());
  const Field sum(links.lattice(), matrix_shape(1));
  sum_paths(sum, links, {loops});
  return mean_trace(sum) / abi::planes;
}

double link_trace(FieldView links) { return mean_trace(links) / axes; }

}  // namespace ql
