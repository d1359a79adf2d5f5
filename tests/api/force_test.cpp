#include <cmath>

#include "lattice/layout/application_spinors.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace api_force_test {
namespace {

constexpr Coord dims{4, 2, 2, 4};
constexpr std::array weights{-2.0, 0.7};

/// Of the host's `action`, against the force that it has been given.
double error_in(const Array& force, const Host& host, FunctionRef<double()> action) {
  Lattice lattice(dims);
  const MatrixField links(lattice, matrix_shape(axes));
  const MatrixField resident(lattice, links.shape());
  set_formula_links(links);
  import_plain(resident, force.data());
  Array numbers(force.size());
  const auto import = [&](FieldView moved) {
    export_plain(moved, numbers.data());
    ok(ql_gauge_import(host.gauge.get(), nullptr, numbers.data()));
    return action();
  };
  const double error = slope_error(import, links, resident);
  import(links);
  return error;
}

}  // namespace

TEST_CASE("a host's force is the derivative of its weighted pairs", "[api]") {
  const std::string action =
      GENERATE("action=wilson kappa=0.12 twist=0.2,0,0,0",
               "action=clover mass=0.1 csw=1.2 mu=0.1 mu_odd=0.2 xi0=1.5 stout_steps=2 rho=0.1",
               "action=clover mass=0.1 csw=1.9 clover_form=exponential",
               "action=doublet mass=0.1 csw=1.2 mu_bar=0.3 epsilon_bar=0.2",
               "action=mobius mass=0.1 ls=3 m5=1.8 b=1.5 c=0.5");
  const std::string schur = GENERATE("", " parity=even schur=symmetric");
  const bool mobius = action.starts_with("action=mobius");
  const int blocks = mobius ? 3 : action.starts_with("action=doublet") ? 2 : 1;
  const Host host(dims, "threads=2", action + schur);
  for (const int part : std::array<int, 4>{QL_M, QL_M + QL_DAGGER, QL_SCHUR,
                                           QL_SCHUR + QL_DAGGER + (mobius ? QL_PAULI_VILLARS : 0)}) {
    CAPTURE(action, schur, part);
    const Array x = formula(2, volume(dims) * blocks * 12 * (part < QL_SCHUR ? 2 : 1));
    const Array y = formula(3, std::ssize(x));
    Array force(volume(dims) * 36, 1);
    ok(ql_force(host.op.get(), part, nullptr, 2, weights.data(), force.data(), y.data(), x.data()));
    CHECK(error_in(force, host, [&] {
            const Array image = host.apply(part, x, 2);
            return (weights[0] * dot(column(y, 0, 2), column(image, 0, 2)) +
                    weights[1] * dot(column(y, 1, 2), column(image, 1, 2)))
                .real();
          }) < 1e-7);
  }
}

TEST_CASE("so is the force of every staggered action, for every part", "[api]") {
  const std::string action = GENERATE("action=staggered mass=0.1 twist=0.2,0,0,0",
                                      "action=staggered mass=0.1 c1=9/8 c3=-1/24 stout_steps=1 rho=0.1",
                                      "action=asqtad mass=0.2 u0=0.9 parity=even",
                                      "action=hisq mass=0.3 naik_epsilon=-0.2 convention=milc schur=symmetric");
  const Host host(dims, "threads=2", action);
  for (const int part :
       std::array<int, 6>{QL_M, QL_M + QL_DAGGER, QL_SCHUR, QL_HOP_EO, QL_HOP_OE, QL_HOP_OE + QL_DAGGER}) {
    CAPTURE(action, part);
    const Array x = formula(2, volume(dims) * 3 / (part % QL_DAGGER == QL_M ? 1 : 2));
    const Array y = formula(3, std::ssize(x));
    Array force(volume(dims) * 36, 1);
    ok(ql_force(host.op.get(), part, nullptr, 1, weights.data(), force.data(), y.data(), x.data()));
    CHECK(error_in(force, host, [&] { return weights[0] * dot(y, host.apply(part, x)).real(); }) < 1e-7);
  }
}

TEST_CASE("a clover term with links of its own has a force on each set of links", "[api]") {
  const Host host(dims, "", "action=clover kappa=0.12 csw=1.5 stout_steps=1 rho=0.1");
  const Array x = formula(2, volume(dims) * 6);
  const Array y = formula(3, std::ssize(x));
  const auto action = [&] {
    double log_det = 0;
    ok(ql_site_log_det(host.op.get(), QL_SITE_EE, nullptr, &log_det, nullptr));
    return weights[0] * dot(y, host.apply(QL_SCHUR, x)).real() + weights[1] * log_det;
  };
  const auto finish = [&](Array& force, Complex* clover_force) {
    ok(ql_force_add(host.op.get(), QL_SCHUR, nullptr, 1, weights.data(), y.data(), x.data()));
    ok(ql_force_add_log_det(host.op.get(), QL_SITE_EE, weights[1]));
    ok(ql_force_finish(host.op.get(), nullptr, force.data(), clover_force));
  };
  Array force(volume(dims) * 36);
  Array of_clover = force;
  Array sum = force;
  // In the SLiNC action only the hopping term is smeared.
  ok(ql_operator_set_links(host.op.get(), "clover", host.gauge.get()));
  finish(sum, nullptr);
  CHECK(error_in(sum, host, action) < 1e-7);

  host.set_links("clover", formula_links(dims));
  finish(force, of_clover.data());
  CHECK(error_in(force, host, action) < 1e-7);
  CHECK(distance(force + of_clover, sum) < 1e-14);
}

TEST_CASE("the diagonal term's determinant has its value and its force", "[api]") {
  const int part = GENERATE(as<int>{}, QL_SITE_EE, QL_SITE_OO);
  // The second has blocks that are not positive.
  const Host host(
      dims, "",
      GENERATE("action=clover kappa=0.12 csw=1.5 stout_steps=1 rho=0.1",
               "action=clover mass=-3.5 csw=1.5 mu=0.4", "action=clover mass=0.1 csw=1.5 mu_even=0.7"));
  const auto log_det = [&](void* force) {
    double value = 0;
    ok(ql_site_log_det(host.op.get(), part, nullptr, &value, force));
    return value;
  };
  Array force(volume(dims) * 36);
  const double value = log_det(force.data());
  CHECK(error_in(force, host, [&] { return log_det(nullptr); }) < 1e-7);

  // The determinant is the product of the lengths that Gram-Schmidt leaves of the columns.
  double expected = 0;
  const std::int64_t sites = volume(dims) / 2;
  std::vector<std::vector<Array>> bases(sites);
  for (int k = 0; k < 12; ++k) {
    Array unit(12 * sites);
    for (std::int64_t site = 0; site < sites; ++site) unit[12 * site + k] = 1;
    const Array image = host.apply(part, unit);
    for (int site = 0; site < sites; ++site) {
      Array rest = column(image, site, static_cast<int>(sites));
      for (const Array& earlier : bases[site]) rest = rest + -dot(earlier, rest) * earlier;
      expected += std::log(length(rest));
      bases[site].push_back(1 / length(rest) * rest);
    }
  }
  CHECK(std::abs(value - expected) < 1e-11);
  ok(ql_operator_set(host.op.get(), "csw", 0));
  ok(ql_operator_set(host.op.get(), "mass", -2));
  for (const char* key : {"mu", "mu_even"}) ok(ql_operator_set(host.op.get(), key, 0));
  CHECK(std::abs(log_det(force.data()) - 12 * 32 * std::log(2)) < 1e-12);
  CHECK(length(force) == 0);
}

TEST_CASE("a force lies where the host's links do, without their phases", "[api]") {
  const Host host(dims, "", "action=clover kappa=0.12 csw=1.5");
  const auto psi = host.field("");
  ok(ql_field_import(psi.get(), nullptr, formula_spinor(2, dims).data()));
  const auto force_in = [&](const ql_layout* layout) {
    // A phase that is spread over the links turns the host's spinors too.
    Array x(volume(dims) * 12);
    ok(ql_field_export(psi.get(), layout, x.data()));
    Array force(volume(dims) * 36);
    ok(ql_force(host.op.get(), QL_M, layout, 1, weights.data(), force.data(), x.data(), x.data()));
    return force;
  };
  const std::string order = "link_order=site,direction,column,row direction_order=t,x,y,z link_sites=odd";
  const auto layout = [&](const std::string& options) {
    return make(ql_layout_create, ql_layout_destroy, host.lattice.get(), options.c_str());
  };
  const auto carrier = make(ql_gauge_create, ql_gauge_destroy, host.lattice.get(), nullptr);
  Array expected = force_in(nullptr);
  ok(ql_gauge_import(carrier.get(), nullptr, expected.data()));
  ok(ql_gauge_export(carrier.get(), layout(order).get(), expected.data()));
  CHECK(force_in(layout(order + " link_boundary=1,1,1,-1").get()) == expected);
  CHECK(distance(force_in(layout(order + " link_spread=0.3,0,0,0").get()), expected) < 1e-14);
}

TEST_CASE("a force that cannot be given is refused", "[api]") {
  const Array x = formula_spinor(2, dims);
  Array force(volume(dims) * 36);
  const auto ask = [&](const Host& host, int part, const double* each) {
    ok(ql_force(host.op.get(), part, nullptr, 1, each, force.data(), x.data(), x.data()));
  };
  const Host clover(dims, "", "action=clover kappa=0.12 csw=1.5");
  const double nan = std::nan("");
  double value = 0;
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "QL_M or QL_SCHUR", ask(clover, QL_NORMAL, weights.data()));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "weights is NULL", ask(clover, QL_M, nullptr));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "not finite", ask(clover, QL_M, &nan));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "QL_SITE_EE or",
                ok(ql_site_log_det(clover.op.get(), QL_M, nullptr, &value, nullptr)));
  const auto finish = [&] { ok(ql_force_finish(clover.op.get(), nullptr, force.data(), nullptr)); };
  const auto add = [&](const Array& y) {
    ok(ql_force_add(clover.op.get(), QL_M, nullptr, 1, weights.data(), y.data(), x.data()));
  };
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "no terms", finish());
  add(x);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "not finite", add(nan * x));
  ok(ql_gauge_import(clover.gauge.get(), nullptr, unit_links(dims).data()));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "have changed", finish());
  clover.set_links("clover", formula_links(dims));
  REQUIRE_ERROR(QL_UNSUPPORTED, "links of its own", ask(clover, QL_M, weights.data()));
  REQUIRE_ERROR(QL_UNSUPPORTED, "forces are for",
                ask(Host(dims, "", "action=brillouin mass=1"), QL_M, weights.data()));
  REQUIRE_ERROR(QL_UNSUPPORTED, "APE",
                ask(Host(dims, "", "action=wilson mass=1 ape_steps=1 alpha=0.5"), QL_M, weights.data()));
  CHECK(length(force) == 0);
}

}  // namespace api_force_test
