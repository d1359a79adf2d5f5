// tmLQCD's gauge force. Its weights lie in a struct whose layout changes between versions. The first call
// therefore runs tmLQCD's own routine, and fits the weights of our plaquette and rectangle forces to the
// result. Our force is used from then on only if that fit is exact.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>

#include "hosts/tmlqcd/state.hpp"

namespace ql::hosts::tmlqcd {

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's --wrap fixes the names.
extern "C" {
using Derivative = void(int monomial, Fields* fields);
Derivative __real_gauge_derivative, __wrap_gauge_derivative;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

using Force = std::vector<Algebra>;

struct Weights {
  double plaquette, rectangle;
};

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

Force our_force(const Weights& weights) {
  std::string loops(plaquette_loops);
  std::vector<double> each(6, weights.plaquette);
  if (weights.rectangle != 0) {
    loops += rectangle_loops;
    each.resize(18, weights.rectangle);
  }
  static std::vector<Link> matrices(4 * state().ranks().sites());
  check(ql_gauge_loops(state().gauge(), loops.c_str(), static_cast<int>(each.size()), each.data(),
                       state().link_layout(), nullptr, matrices.data()));
  Force force(matrices.size());
  std::ranges::transform(matrices, force.begin(), coefficients_of);
  return force;
}

void add(Algebra* sum, double factor, const Force& force) {
  for (std::size_t link = 0; link < force.size(); ++link)
    for (std::size_t a = 0; a < force[link].size(); ++a) sum[link][a] += factor * force[link][a];
}

double product(const Force& a, const Force& b) {
  double sum = 0;
  for (std::size_t link = 0; link < a.size(); ++link)
    sum += std::inner_product(a[link].begin(), a[link].end(), b[link].begin(), 0.0);
  return state().ranks().sum(sum);
}

/// Returns nothing if no weights give this force, or if the links are too near to a pure gauge to tell.
std::optional<Weights> weights_in(Force rest) {
  const Force p = our_force({1, 0});
  const Force r = our_force({0, 1});
  const auto [pp, pr, rr] = std::array{product(p, p), product(p, r), product(r, r)};
  const auto [size, with_p, with_r] = std::array{product(rest, rest), product(p, rest), product(r, rest)};
  const double determinant = pp * rr - pr * pr;
  if (!(determinant > 1e-3 * pp * rr) || pp < 1e-3 * state().ranks().sum(static_cast<double>(p.size())))
    return {};
  Weights weights{(with_p * rr - with_r * pr) / determinant, (with_r * pp - with_p * pr) / determinant};
  if (std::abs(weights.rectangle) < 1e-12 * std::abs(weights.plaquette)) weights = {with_p / pp, 0};
  add(rest.data(), -weights.plaquette, p);
  add(rest.data(), -weights.rectangle, r);
  return product(rest, rest) < 1e-22 * size ? std::optional(weights) : std::nullopt;
}

Force own_force(int monomial, Fields fields) {
  Force force(4 * state().ranks().sites());
  std::vector<Algebra*> of_sites;
  for (std::size_t link = 0; link < force.size(); link += 4) of_sites.push_back(&force[link]);
  fields.derivative = of_sites.data();
  __real_gauge_derivative(monomial, &fields);
  return force;
}

}  // namespace

void __wrap_gauge_derivative(int monomial, Fields* fields) {
  static std::map<std::pair<int, double>, std::optional<Weights>> known;
  if (fields->links != g_gauge_field) return __real_gauge_derivative(monomial, fields);
  std::optional<Weights>& weights = known[{monomial, g_beta}];
  const TimeShare share(weights ? "gauge force" : "checks");
  const Force force = weights ? our_force(*weights) : own_force(monomial, *fields);
  add(fields->derivative[0], 1, force);
  if (!weights) weights = weights_in(force);
}

}  // namespace ql::hosts::tmlqcd
