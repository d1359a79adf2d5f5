// The staggered actions that fatten their own links.
#include "gauge/smearing/fattening.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"
#include "tests/support/formulas.hpp"
#include "tests/support/milc_values.hpp"
#include "tests/support/properties.hpp"

using namespace ql;
using namespace ql::test;

namespace hisq_test {
namespace {

constexpr Coord dims{4, 2, 2, 4};
constexpr std::int64_t links = 4 * volume(dims);

/// Matrices A diag(values) B, for unitary A and B that depend only on the link.
Array with_singular_values(const std::array<double, 3>& values) {
  const Array left = formula_matrices(5, links);
  const Array right = formula_matrices(6, links);
  Dense middle(3);
  for (int i = 0; i < 3; ++i) middle(i, i) = values[i] * std::polar(1.0, 0.7);
  std::vector<Array> matrices(links);
  for (int link = 0; link < links; ++link)
    matrices[link] = (Dense(3, left, link) * middle * Dense(3, right, link)).entries;
  return joined(matrices);
}

}  // namespace

TEST_CASE("every back end gives MILC's links, operators and forces", "[operators][gpu]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  for (const MilcCase& one : milc_cases()) {
    CAPTURE(backend, one.result.norm2);
    const Host host(reference_dims, "backend=" + backend, one.result.options);
    CHECK(one.result.error(one.compute(host)) < 1e-12);
  }
}

TEST_CASE("HISQ and asqtad are gauge covariant, and follow new links and parameters", "[operators]") {
  const auto [action, key] = GENERATE(table<std::string, std::string>(
      {{"action=hisq mass=0.1", "naik_epsilon"}, {"action=asqtad mass=0.1", "u0"}}));
  const Array psi = formula(2, 3 * volume(dims));
  const Host host(dims, "threads=2 partition=1,1,1,1", action);
  check_covariance(host, psi);
  ok(ql_gauge_import(host.gauge.get(), nullptr, formula_links(dims).data()));
  ok(ql_operator_set(host.op.get(), key.c_str(), 0.8));
  CHECK(distance(host.apply(QL_M, psi), Host(dims, "", action + " " + key + "=0.8").apply(QL_M, psi)) < 1e-14);
}

TEST_CASE("links that hold MILC's phases give the same HISQ operator as plain ones", "[operators]") {
  const Host host(dims, "", "action=hisq mass=0.1 convention=milc");
  const auto layout =
      make(ql_layout_create, ql_layout_destroy, host.lattice.get(), "link_phases=milc link_boundary=1,1,1,-1");
  Array phased = host.links();
  ok(ql_gauge_export(host.gauge.get(), layout.get(), phased.data()));
  const Array psi = formula(2, 3 * volume(dims));
  const Host naive(serial_lattice(dims), dims, phased,
                   "action=staggered mass=0.1 phases=included boundary=1,1,1,1");
  CHECK(distance(naive.apply(QL_M, psi),
                 Host(dims, "", "action=staggered mass=0.1 phases=milc").apply(QL_M, psi)) < 1e-15);
  ok(ql_gauge_import(host.gauge.get(), layout.get(), phased.data()));
  CHECK(host.links() == formula_links(dims));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "link_phases", Host(dims, "", "action=hisq mass=0.1 phases=included"));
}

TEST_CASE("the projection to U(3) is accurate also where singular values are equal or tiny",
          "[operators][gpu]") {
  Lattice lattice(dims, lattice_with("backend=" + GENERATE(from_range(backend_names()))));
  for (const std::array<double, 3> values :
       {std::array{1.0, 1.0, 1.0}, {2, 0.5, 0.5}, {30, 1, 1e-3}, {1, 1e-4, 1e-7}}) {
    CAPTURE(values);
    const MatrixField v = imported_links(lattice, with_singular_values(values));
    unitarise(v, v);
    // This is how far rounding in V moves the exact result.
    CHECK(distance(plain_numbers(v), with_singular_values({1, 1, 1})) < 1e-15 * values[0] / values[2]);
  }
}

TEST_CASE("the gradient of the projection is exact above the filter, and bounded below it",
          "[operators][gpu]") {
  Lattice lattice(dims, lattice_with("backend=" + GENERATE(from_range(backend_names()))));
  const auto gradient = [&](const Array& by_w, const std::array<double, 3>& values, double filter) {
    const MatrixField result = imported_links(lattice, by_w);
    pull_back_unitarisation(result, imported_links(lattice, with_singular_values(values)), filter);
    return plain_numbers(result);
  };
  const Array by_w = formula(7, 9 * links);
  const Array direction = formula(8, 9 * links);
  for (const std::array<double, 3> values : {std::array{1.0, 1.0, 1.0}, {2, 0.5, 0.02}}) {
    const auto value = [&](double t) {
      const MatrixField v = imported_links(lattice, with_singular_values(values) + t * direction);
      unitarise(v, v);
      return dot(by_w, plain_numbers(v)).real();
    };
    const Array found = gradient(by_w, values, 5e-5);
    CHECK(std::abs((value(1e-6) - value(-1e-6)) / 2e-6 - dot(found, direction).real()) < 1e-7 * length(found));
  }
  // Along the singular vectors, the filtered function has the slope f / (value^2 + f)^(3/2).
  constexpr double filter = 5e-5;
  const std::array values{1.0, 0.01, 1e-3};
  std::array<double, 3> slopes{};
  for (int i = 0; i < 3; ++i) slopes[i] = filter / std::pow(values[i] * values[i] + filter, 1.5);
  CHECK(distance(gradient(with_singular_values({1, 1, 1}), values, filter), with_singular_values(slopes)) <
        1e-10);
  CHECK(length(gradient(by_w, {1, 0, 0}, filter)) < length(by_w) / std::sqrt(filter));
}

}  // namespace hisq_test
