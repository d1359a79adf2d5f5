// The conditions of Coulomb and Landau gauge, by their plain formulas on arrays.
#pragma once

#include <vector>

#include "gauge/application_links.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "tests/support/arrays.hpp"

namespace ql::test {

/// This rank's links, in the plain layout.
inline Array plain_links(const GaugeField& gauge) {
  Array links(volume(gauge.lattice().geometry().local) * axes * abi::matrix_size);
  ApplicationLinks(gauge.lattice(), {}, links.data()).export_from(gauge.links());
  return links;
}

/// This rank's part of a field with one matrix at each site.
inline Array plain_matrices(MatrixView field) {
  return plain_numbers({field.lattice(), {.components = abi::colours, .ls = abi::colours}, field.data()});
}

struct GaugeCondition {
  double theta = 0, functional = 0;
  std::vector<double> theta_by_slice{};
};

/// For the links along the first `dimensions` axes of a whole lattice.
inline GaugeCondition gauge_condition(const Array& links, const Coord& dims, int dimensions,
                                      const TimeBoundary& boundary) {
  constexpr int n = abi::colours;
  const auto exists = [&](const Coord& x, int mu) {
    if (boundary.is_periodic() || mu != time_axis) return true;
    return x[mu] >= 0 && (x[mu] < dims[mu] - 1 || boundary.ends_sf());
  };
  const auto entry = [&](const Coord& x, int mu, int i, int j) {
    return exists(x, mu) ? links[((lexical_index(wrapped(x, dims), dims) * axes + mu) * n + i) * n + j] : 0;
  };
  const auto potential = [&](const Coord& x, int mu, int i, int j) {
    Complex value = (entry(x, mu, i, j) - std::conj(entry(x, mu, j, i))) / Complex(0, 2);
    for (int c = 0; c < n && i == j; ++c) value -= entry(x, mu, c, c).imag() / n;
    return value;
  };

  GaugeCondition result{.theta_by_slice = std::vector<double>(dims[time_axis])};
  const int first_slice = boundary.starts_sf() ? 1 : 0;
  int link_count = 0;
  for (std::int64_t site = 0; site < volume(dims); ++site) {
    const Coord x = lexical_coord(site, dims);
    for (int mu = 0; mu < dimensions; ++mu) {
      link_count += exists(x, mu) ? 1 : 0;
      for (int c = 0; c < n; ++c) result.functional += entry(x, mu, c, c).real() / n;
    }
    for (int k = 0; k < n * n && x[time_axis] >= first_slice; ++k) {
      Complex divergence = 0;
      for (int mu = 0; mu < dimensions; ++mu)
        divergence += potential(x, mu, k / n, k % n) - potential(x - along(mu), mu, k / n, k % n);
      result.theta_by_slice[x[time_axis]] += std::norm(divergence) / (n * dims[0] * dims[1] * dims[2]);
    }
  }
  result.functional /= link_count;
  for (const double theta : result.theta_by_slice) result.theta += theta / (dims[time_axis] - first_slice);
  return result;
}

}  // namespace ql::test
