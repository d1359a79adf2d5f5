#include "operators/brillouin/brillouin_links.hpp"

#include <algorithm>

#include "gauge/paths.hpp"
#include "kernels/abi/brillouin.hpp"
#include "lattice/stencil/stencil.hpp"

namespace ql {
namespace {

/// The mean of the paths that take an offset's n steps in every order, times the offset's weight in H, which is
/// 2^(4 - n) / 64.
PathSum shortest_paths(const int (&offset)[axes]) {
  std::vector<int> steps;
  double weight = 1.0 / 4;
  for (int mu = 0; mu < axes; ++mu) {
    if (offset[mu] == 0) continue;
    steps.push_back(offset[mu] > 0 ? forward(mu) : backward(mu));
    weight /= 2.0 * static_cast<double>(steps.size());
  }
  PathSum sum;
  do sum.push_back({steps, {}, weight});
  while (std::ranges::next_permutation(steps).found);
  return sum;
}

}  // namespace

std::vector<Coord> hypercube_neighbours() {
  std::vector<Coord> offsets;
  for (const auto& d : abi::brillouin_offsets.along)
    for (const int sign : {1, -1}) offsets.push_back({sign * d[0], sign * d[1], sign * d[2], sign * d[3]});
  return offsets;
}

BrillouinLinks::WithHalo BrillouinLinks::operator[](Precision precision) {
  Lattice& lattice = gauge_->lattice();
  const auto pack = [&](abi::Pack& args, const Coord&, Range records) {
    lattice.backend().brillouin->pack_links[index_of(precision)](args, records);
  };
  const auto build = [&](FieldSpan links) {
    if (precision == Precision::f64) {
      std::vector<PathSum> sums;
      std::ranges::transform(abi::brillouin_offsets.along, std::back_inserter(sums), shortest_paths);
      sum_paths_quickly(MatrixSpan(links), gauge_->links(), sums);
    } else {
      copy(links, (*this)[Precision::f64].links);
    }
    halos_[index_of(precision)] =
        lattice.stencil(precision, Sites::all, hypercube_neighbours())
            .halo_of({matrices_as_sources<FieldView>(links), abi::matrix_size, Transport::messages, pack});
  };
  const FieldShape shape = matrix_shape(abi::brillouin_links).in(precision);
  const FieldView links = links_[index_of(precision)].get(lattice, shape, gauge_->version(), build);
  return {links, halos_[index_of(precision)].data()};
}

}  // namespace ql
