// tmLQCD's gauge force. Its weights lie in a struct whose layout changes between versions. The first call
// therefore runs tmLQCD's own routine, and fits the weights of our plaquette and rectangle forces to the
// result. Our force is used from then on only if that fit is exact.
#include <cmath>
#include <numeric>
#include <optional>

#include "hosts/tmlqcd/force.hpp"

namespace ql::hosts::tmlqcd {

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's --wrap fixes the names.
extern "C" {
using Derivative = void(int monomial, Fields* fields);
Derivative __real_gauge_derivative, __wrap_gauge_derivative;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

struct Weights {
  double plaquette, rectangle;
};

Force our_force(const Weights& weights) {
  std::string loops(plaquette_loops);
  std::vector<double> each(6, weights.plaquette);
  if (weights.rectangle != 0) {
    loops += rectangle_loops;
    each.resize(18, weights.rectangle);
  }
  return force_from([&](Link* matrices) {
    return ql_gauge_loops(state().gauge(), loops.c_str(), static_cast<int>(each.size()), each.data(),
                          state().link_layout(), nullptr, matrices);
  });
}

double product(const Force& a, const Force& b) {
  double sum = 0;
  for (std::size_t link = 0; link < a.size(); ++link)
    sum += std::inner_product(a[link].begin(), a[link].end(), b[link].begin(), 0.0);
  return state().ranks().sum(sum);
}

struct Fit {
  /// This is false if the links are too near to a pure gauge to tell.
  bool is_decided = false;
  /// There are none if no weights give the force.
  std::optional<Weights> weights{};
};

Fit fit_to(Force rest) {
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
  return {true, product(rest, rest) < 1e-22 * size ? std::optional(weights) : std::nullopt};
}

}  // namespace

void __wrap_gauge_derivative(int monomial, Fields* fields) {
  static std::map<std::pair<int, double>, Fit> known;
  Fit& fit = known[{monomial, g_beta}];
  const std::optional<Weights>& weights = fit.weights;
  if (fields->links != g_gauge_field || (fit.is_decided && !weights))
    return __real_gauge_derivative(monomial, fields);
  const TimeShare share(weights ? "gauge force" : "checks");
  const Force force = weights ? our_force(*weights)
                              : own_force(*fields, VOLUME, std::bind_front(__real_gauge_derivative, monomial));
  add(fields->derivative[0], 1, force);
  if (!fit.is_decided) fit = fit_to(force);
}

}  // namespace ql::hosts::tmlqcd
