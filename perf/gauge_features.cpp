// The features that work on the links. Trajectories and the flow are not in the C API, and are called as the
// command calls them.
#include "options/chain_options.hpp"
#include "options/tables.hpp"
#include "perf/feature_timer.hpp"

namespace ql {
namespace {

/// The matrix products for each link: of its staples with plaquettes and with rectangles, and of an exponential
/// that moves it.
constexpr double plaquette_products = 13, rectangle_products = 52, move_products = 2;

/// Work that reads and writes all links in each of some passes, with these products for each link in a pass.
Cost link_passes(double passes, double products) {
  return {passes * axes * products * product_flops, passes * 2 * gauge_bytes};
}

void time_trajectory(FeatureTimer& timer, const std::string& name, const std::string& gauge_action,
                     double products, const std::string& quarks = "", const std::string& transformation = "") {
  if (!timer.wants(name)) return;
  constexpr int steps = 4;
  ChainSettings settings = chain_settings(
      {transformation.empty() ? "hmc" : "fthmc", true,
       Options(options::heat_bath, "beta=6 gauge_action=" + gauge_action),
       Options(options::trajectory, fmt::format("length=0.1 steps={} integrator=omelyan", steps)),
       Options(options::dirac(), quarks), Options(options::sea_quarks, ""),
       Options(options::transformation, transformation), Options(options::measurement, "")});
  Chain chain(timer.lattice(), settings);
  GaugeField links(timer.lattice());
  links.copy_from(timer.gauge()->gauge->links());
  ChainState state = chain.start(std::move(links), 1);
  Cost schur{};
  if (!quarks.empty()) {
    const auto op = create(ql_operator_create, ql_operator_destroy, timer.gauge(), quarks.c_str());
    schur = op->state->ready().cost(Kernel::schur, op->state->shape(Precision::f32, Sites::odd, 1));
  }
  timer.time(name, [&] {
    chain.advance(state);
    const Cost gauge = link_passes(2 * steps + 1, products + move_products);
    // An iteration applies the Schur operator twice, on half of the sites. Its 32-bit flops count half.
    const double iterations = quarks.empty() ? 0 : state.history.column("iterations").back();
    return Cost{gauge.flops + iterations * schur.flops / 2, gauge.bytes + iterations * schur.bytes};
  });
}

}  // namespace

void time_gauge_features(FeatureTimer& timer) {
  const auto changed = create(ql_gauge_create, ql_gauge_destroy, timer.handle(), "");
  for (const auto& each : {std::pair{"stout", "stout_steps=3 rho=0.1"}, {"ape", "ape_steps=3 alpha=0.5"}})
    timer.time(fmt::format("smear {}", each.first), [&] {
      check(ql_gauge_smear(changed.get(), timer.gauge(), each.second));
      return link_passes(3, plaquette_products + move_products);
    });
  changed->gauge->copy_from(timer.gauge()->gauge->links());
  const std::array actions{std::pair{"wilson", plaquette_products}, std::pair{"iwasaki", rectangle_products}};
  for (const auto& action : actions)
    timer.time(fmt::format("heat-bath {}", action.first), [&] {
      check(ql_gauge_heatbath(
          changed.get(),
          fmt::format("gauge_action={} beta=6 updates=1 overrelaxation=1", action.first).c_str()));
      return link_passes(2, action.second + move_products);
    });

  for (const auto& [action, products] : actions)
    time_trajectory(timer, fmt::format("trajectory {}", action), action, products);
  // The transformation takes the staples once, and its force takes them again with a matrix in each of their
  // four places.
  time_trajectory(timer, "trajectory fthmc", "wilson", 7 * plaquette_products, "", "ft_steps=1 ft_rho=0.1");
  time_trajectory(timer, "trajectory clover", "wilson", plaquette_products, "action=clover kappa=0.1 csw=1");
  timer.time("flow", [&] {
    constexpr int steps = 4;
    flow_curve(timer.gauge()->gauge->links(), {.time = steps * 0.02, .step = 0.02});
    // The clover leaves of a measurement take as many products as the staples.
    return link_passes(4 * steps + 1, plaquette_products + move_products);
  });
}

}  // namespace ql
