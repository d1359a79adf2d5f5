#include "hosts/tmlqcd/force.hpp"

#include <algorithm>
#include <numbers>

namespace ql::hosts::tmlqcd {
namespace {

Algebra coefficients_of(const Link& f) {
  return {f[1].imag(),
          f[1].real(),
          (f[0] - f[4]).imag() / 2,
          f[2].imag(),
          f[2].real(),
          f[5].imag(),
          f[5].real(),
          (f[0] + f[4] - 2.0 * f[8]).imag() / (2 * std::numbers::sqrt3)};
}

}  // namespace

Force force_from(const std::function<int(Link* matrices)>& call) {
  static std::vector<Link> matrices(4 * state().ranks().sites());
  check(call(matrices.data()));
  Force force(matrices.size());
  std::ranges::transform(matrices, force.begin(), coefficients_of);
  return force;
}

Force own_force(Fields fields, int sites, const std::function<void(Fields*)>& routine) {
  Force force(std::size_t{4} * sites);
  std::vector<Algebra*> of_sites;
  for (std::size_t link = 0; link < force.size(); link += 4) of_sites.push_back(&force[link]);
  fields.derivative = of_sites.data();
  routine(&fields);
  return force;
}

void add(Algebra* sum, double factor, const Force& force) {
  for (std::size_t link = 0; link < force.size(); ++link)
    for (std::size_t a = 0; a < force[link].size(); ++a) sum[link][a] += factor * force[link][a];
}

}  // namespace ql::hosts::tmlqcd
