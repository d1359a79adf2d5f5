// The parts of an application's HMC that act on links alone.
#include "tests/support/catch.hpp"
#include "tests/support/formulas.hpp"
#include "tests/support/milc_values.hpp"

using namespace ql;
using namespace ql::test;

namespace api_dynamics_test {
namespace {

constexpr Coord dims{4, 2, 2, 4};

double action_of(const Host& host, const char* options, void* force = nullptr) {
  double value = 0;
  ok(ql_gauge_action(host.gauge.get(), options, nullptr, &value, force));
  return value;
}

}  // namespace

TEST_CASE("the one-loop Symanzik action has MILC's value", "[api]") {
  CHECK(std::abs(action_of(Host(reference_dims, "", "action=wilson"), milc_gauge_action) /
                     milc_gauge_action_value -
                 1) < 1e-13);
}

TEST_CASE("a list of loops has the value of their products, and the force of the action that it spells",
          "[api]") {
  const Host host(dims, GENERATE("", "threads=2 partition=1,1,1,1"), "action=wilson");
  const Array links = host.links();
  const std::array weights{0.7, -1.9};
  const std::array<std::vector<int>, 2> steps{{{0, 6, 1, 7}, {5, 0, 0, 2, 4, 1, 3, 1}}};
  double expected = 0;
  for (std::int64_t site = 0; site < volume(dims); ++site)
    for (int i = 0; i < 2; ++i)
      expected += weights[i] *
                  (1 - trace_of(link_product(links, dims, lexical_coord(site, dims), steps[i])).real() / 3);
  double value = 0;
  Array force = links;
  ok(ql_gauge_loops(host.gauge.get(), "xtXT ZxxyzXYX", 2, weights.data(), nullptr, &value, force.data()));
  CHECK(std::abs(value / expected - 1) < 1e-13);

  // A small step along the force raises the action by twice its squared norm.
  const auto value_after = [&](double step) {
    ok(ql_gauge_update(host.gauge.get(), nullptr, step, force.data()));
    ok(ql_gauge_loops(host.gauge.get(), "xtXT ZxxyzXYX", 2, weights.data(), nullptr, &value, nullptr));
    return value;
  };
  const double ahead = value_after(1e-5);
  CHECK(std::abs((ahead - value_after(-2e-5)) / 2e-5 / (2 * dot(force, force).real()) - 1) < 1e-7);

  const std::vector<double> six(6, 5.7);
  Array of_wilson = force;
  ok(ql_gauge_loops(host.gauge.get(), "xyXY xzXZ xtXT yzYZ ytYT ztZT", 6, six.data(), nullptr, &value,
                    force.data()));
  CHECK(std::abs(action_of(host, "beta=5.7", of_wilson.data()) / value - 1) < 1e-13);
  CHECK(distance(force, of_wilson) < 1e-14);
  CHECK(action_of(host, "beta=2 rectangle=-0.331") == action_of(host, "beta=2 gauge_action=iwasaki"));
}

TEST_CASE("the force of the clover leaves is the slope of their traces with a tensor", "[api]") {
  const Host host(dims, GENERATE("", "threads=2 partition=1,1,1,1"), "action=wilson");
  const Array general = formula(4, 54 * volume(dims));
  std::vector<Array> matrices(6 * volume(dims));
  for (int i = 0; i < std::ssize(matrices); ++i)
    matrices[i] = (Dense(3, general, i) + -1.0 * dagger(Dense(3, general, i))).entries;
  const Array tensor = joined(matrices);
  Array force = host.links();
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "anti-Hermitian",
                ok(ql_gauge_clover_force(host.gauge.get(), nullptr, force.data(), general.data())));
  ok(ql_gauge_clover_force(host.gauge.get(), nullptr, force.data(), tensor.data()));

  const Array direction = formula(5, std::ssize(force));
  const auto value_after = [&](double step) {
    ok(ql_gauge_update(host.gauge.get(), nullptr, step, direction.data()));
    const Array links = host.links();
    double sum = 0;
    for (std::int64_t site = 0, index = 0; site < volume(dims); ++site)
      for (const auto& [a, b] : {std::pair{0, 2}, {0, 4}, {0, 6}, {2, 4}, {2, 6}, {4, 6}}) {
        const Dense factor(3, tensor, index++);
        std::vector steps{a, b, a + 1, b + 1};
        for (int leaf = 0; leaf < 4; ++leaf, std::ranges::rotate(steps, steps.begin() + 1))
          sum += trace_of(factor * link_product(links, dims, lexical_coord(site, dims), steps)).real();
      }
    return sum;
  };
  const double ahead = value_after(1e-5);
  CHECK(std::abs((ahead - value_after(-2e-5)) / 2e-5 / (2 * dot(force, direction).real()) - 1) < 1e-7);
}

TEST_CASE("loops that are not loops are refused", "[api]") {
  const Host host(dims, "", "action=wilson");
  const double weight = 1;
  double value = 0;
  for (const auto& [loops, words] :
       {std::pair{"xyX", "close"}, {"xwXW", "xwXW"}, {"xxxxyXXXXY", "8"}, {"xyXY xzXZ", "2"}})
    REQUIRE_ERROR(QL_INVALID_ARGUMENT, words,
                  ok(ql_gauge_loops(host.gauge.get(), loops, 1, &weight, nullptr, &value, nullptr)));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "u0", action_of(host, "beta=6 gauge_action=one-loop-symanzik"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "does nothing without", action_of(host, "beta=6 u0=0.8"));
}

TEST_CASE("an update multiplies each link by the exponential of its momentum", "[api]") {
  const Host host(dims, "backend=" + GENERATE(from_range(backend_names())), "action=wilson");
  const Array links = host.links();
  const Array momenta = formula(4, std::ssize(links));
  std::vector<Array> expected(4 * volume(dims));
  for (int link = 0; link < 4 * volume(dims); ++link)
    expected[link] =
        (exponential_of(-0.8 * traceless_antihermitian(Dense(3, momenta, link))) * Dense(3, links, link))
            .entries;
  ok(ql_gauge_update(host.gauge.get(), nullptr, -0.8, momenta.data()));
  CHECK(distance(host.links(), joined(expected)) < 1e-14);
}

TEST_CASE("reunitarisation repairs rounding, and says how much it has changed", "[api]") {
  Array links = formula_links(dims);
  links[80] += 1e-7;
  const Host host(serial_lattice(dims), dims, links, "action=wilson");
  double change = 0;
  ok(ql_gauge_reunitarise(host.gauge.get(), &change));
  CHECK(std::abs(change - 1e-7) < 1e-14);
  CHECK(distance(host.links(), formula_links(dims)) < 1e-15);
}

TEST_CASE("the flow is the limit of many small steps of stout smearing, and lowers the energy", "[api]") {
  const Host flowed(dims, "", "action=wilson");
  const Host smeared(dims, "", "action=wilson");
  std::array<double, 2> energies{};
  double charge = 0;
  ok(ql_gauge_field_strength(flowed.gauge.get(), energies.data(), &charge));
  ok(ql_gauge_flow(flowed.gauge.get(), flowed.gauge.get(), "flow_time=0.2"));
  ok(ql_gauge_field_strength(flowed.gauge.get(), &energies[1], &charge));
  ok(ql_gauge_smear(smeared.gauge.get(), smeared.gauge.get(), "stout_steps=100 rho=0.002"));
  CHECK(distance(flowed.links(), smeared.links()) < 1e-3);
  CHECK(energies[1] < 0.8 * energies[0]);
  CHECK(charge != 0);
}

}  // namespace api_dynamics_test
