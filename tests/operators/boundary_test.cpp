#include <cmath>

#include "tests/support/boundary_values.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"
#include "tests/support/properties.hpp"

using namespace ql;
using namespace ql::test;

namespace boundary_test {
namespace {

constexpr const char* bounded_clover =
    "action=clover kappa=0.12 csw=1.3 cf=1.3 cf_end=0.8 twist=0.3,0.7,-0.2,0";

/// The field with zeros on the boundaries of this lattice.
Array inner_part(Array field, const Coord& dims, const std::string& boundary) {
  const std::ptrdiff_t slice = std::ssize(field) / dims[time_axis];
  std::fill_n(field.begin(), slice, 0);
  if (boundary == time_boundaries[0]) std::fill_n(field.rbegin(), slice, 0);
  return field;
}

}  // namespace

TEST_CASE("the clover operator between boundaries is openQCD's, on every back end", "[operators][gpu]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  for (const auto& [lattice, reference] : bounded_applications) {
    CAPTURE(backend, lattice, reference.options);
    const Host host(reference_dims, fmt::format("backend={} {}", backend, lattice), reference.options);
    CHECK(reference.error(host.apply(QL_M, reference.input())) < 1e-13);
    CHECK(reference.error(host.apply_resident(QL_M, reference.input(), Sites::all, Sites::all, 32)) < 1e-5);
    CHECK(reference.error(host.apply_resident(QL_M, reference.input(), Sites::all, Sites::all, 16)) < 1e-3);
  }
}

TEST_CASE("the Schur operator between boundaries agrees with scalar, also where lanes differ in t",
          "[operators]") {
  const Coord dims = GENERATE(Coord{2, 2, 2, 4}, Coord{2, 2, 2, 8}, Coord{6, 2, 6, 6}, Coord{4, 8, 4, 10});
  const std::string boundary = GENERATE(from_range(time_boundaries));
  const std::string options =
      std::string(bounded_clover) + GENERATE("", " mu=0.2", " csw=0", " csw=0 cf=1 cf_end=1");
  const Array psi = part_of(formula_spinor(2, dims), dims, Sites::odd);
  const Array expected = Host(dims, boundary + " backend=scalar", options).apply(QL_SCHUR, psi);
  CHECK(expected == inner_part(expected, dims, boundary));
  for (const std::string& backend : backend_names()) {
    const std::string tuning = random_tuning(dims, backend);
    CAPTURE(extents_text(dims), boundary, options, tuning);
    const Host host(dims, fmt::format("{} {}", boundary, tuning), options);
    for (const int bits : {64, 32, 16})
      CHECK(distance(host.apply_resident(QL_SCHUR, psi, Sites::odd, Sites::odd, bits), expected) <
            tolerance_of(bits));
  }
}

TEST_CASE("without a clover term, cf changes only the mass on two slices", "[operators]") {
  constexpr Coord dims{2, 4, 2, 6};
  const std::string boundary = GENERATE(from_range(time_boundaries));
  const Array psi = formula_spinor(2, dims);
  Array expected = Host(dims, boundary, "action=wilson kappa=0.11").apply(QL_M, psi);
  const std::size_t slice = psi.size() / dims[time_axis];
  const std::size_t last = boundary == time_boundaries[0] ? 4 : 5;
  for (std::size_t k = 0; k < slice; ++k) {
    expected[slice + k] += 0.22 * 0.3 * psi[slice + k];
    expected[last * slice + k] -= 0.22 * 0.2 * psi[last * slice + k];
  }
  // The sign in time has no effect either.
  CHECK(
      distance(
          Host(dims, boundary, "action=wilson kappa=0.11 cf=1.3 cf_end=0.8 boundary=1,1,1,1").apply(QL_M, psi),
          expected) < 1e-15);
}

TEST_CASE("every solver ignores the source and the guess on a boundary, and returns zeros there",
          "[operators]") {
  constexpr Coord dims{4, 4, 4, 8};
  const std::string boundary = GENERATE(from_range(time_boundaries));
  const std::string method =
      GENERATE("method=auto", "method=cg precision=16", "method=block-cg", "method=cg deflate=4", "stop=slices",
               "guess=given", "method=sap", "method=multigrid mg_block=2,2,2,2 mg_vectors=8",
               "method=multigrid mg_block=2,2,2,2 mg_vectors=8 mg_levels=3");
  CAPTURE(boundary, method);
  const Host host(dims, boundary, bounded_clover);
  const Array b = formula_spinor(2, dims);
  const Solution solution = host.solve(method, b, formula_spinor(3, dims));
  REQUIRE(solution.status == QL_OK);
  CHECK(solution.x == inner_part(solution.x, dims, boundary));
  CHECK(distance(host.apply(QL_M, solution.x), inner_part(b, dims, boundary)) < 1e-10);
}

TEST_CASE("the determinant of the diagonal term leaves out the boundaries", "[operators]") {
  constexpr Coord dims{2, 2, 2, 6};
  const double cf = GENERATE(1.0, 1.5);
  const Host host(dims, "time_boundary=open", fmt::format("action=wilson mass=0.5 mu=0.3 cf={}", cf));
  double value = 0;
  ok(ql_site_log_det(host.op.get(), QL_SITE_EE, nullptr, &value, nullptr));
  // Each of the four inner slices has four even sites.
  CHECK(std::abs(value - 2 * 4 * 12 * std::log(std::hypot(4.5, 0.3) * std::hypot(3.5 + cf, 0.3))) < 1e-11);
}

TEST_CASE("the convention check finds the application's cf", "[operators]") {
  constexpr Coord dims{4, 2, 2, 6};
  const Array psi = formula_spinor(2, dims);
  const Array theirs = Host(dims, time_boundaries[2], bounded_clover).apply(QL_M, psi);
  const Host host(dims, time_boundaries[2], std::string(bounded_clover) + " cf=1.1 cf_end=1");
  REQUIRE_ERROR(QL_MISMATCH, "; the boundary terms differ: give cf=1.3 cf_end=0.8",
                ok(ql_operator_check(host.op.get(), QL_M, nullptr, theirs.data(), psi.data(), nullptr)));
}

}  // namespace boundary_test
