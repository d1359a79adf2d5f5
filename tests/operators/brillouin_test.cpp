#include <cmath>

#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"
#include "tests/support/properties.hpp"

using namespace ql;
using namespace ql::test;
using enum Sites;

namespace {

constexpr const char* phased = "action=brillouin kappa=0.2 csw=1.3 boundary=-1,1,-1,-1 twist=0.3,0.7,-0.2,0.1";

}  // namespace

TEST_CASE("the Brillouin operator agrees with scalar on any even shape, threads and partition", "[operators]") {
  const Coord dims = GENERATE(from_range(test_shapes(3)));
  const std::string options = phased + std::string(dims[0] % 4 == 0 ? " mu=0.2" : " csw=0 twist=0,0,0,0");
  constexpr int count = 2;
  const Array in = formula_spinor(2, dims, count);
  const Host reference(dims, "backend=scalar", options);
  const std::array expected{reference.apply(QL_M, in, count), reference.apply(QL_M + QL_DAGGER, in, count)};
  for (const std::string& backend : backend_names()) {
    const Host host(dims, random_tuning(dims, backend), options);
    for (const int dagger : {0, 1})
      for (const int bits : {64, 32}) {
        CAPTURE(extents_text(dims), random_tuning(dims, backend), dagger, bits);
        CHECK(distance(host.apply_resident(QL_M + dagger, in, all, all, bits, count), expected[dagger]) <
              tolerance_of(bits));
      }
  }
}

TEST_CASE("the smeared Brillouin operator is gauge covariant and gamma5-hermitian", "[operators][gpu]") {
  constexpr Coord dims{4, 2, 6, 4};
  const Host host(
      dims, random_tuning(dims, GENERATE(from_range(backend_names()))),
      phased + std::string(GENERATE(" stout_steps=2 rho=0.1", " ape_steps=1 alpha=0.5 smear_dims=3")));
  check_symmetries(host, dims);
}

TEST_CASE("free plane waves see the isotropic derivative and the Brillouin Laplacian", "[operators]") {
  const Coord dims = GENERATE(from_range(test_shapes(1)));
  const std::string tuning = random_tuning(dims, GENERATE(from_range(backend_names())));
  CAPTURE(extents_text(dims), tuning);
  const Host host(serial_lattice(dims, tuning), dims, unit_links(dims),
                  "action=brillouin csw=1 mass=0.3 boundary=1,-1,1,-1 twist=0.4,0,-0.7,0.2");
  const auto [wave, expected] = plane_wave(dims, {2 + 0.4, 1.0, 4 - 0.7, -1 + 0.2}, [](const Momentum& p) {
    double product = 1;
    for (const double part : p) product *= std::pow(std::cos(part / 2), 2);
    Symbol symbol{.scalar = 0.3 - (4 * product - 4) / 2, .vector = {}};
    for (int mu = 0; mu < axes; ++mu) {
      symbol.vector[mu] = std::sin(p[mu]);
      for (int nu = 0; nu < axes; ++nu) symbol.vector[mu] *= nu == mu ? 1 : (std::cos(p[nu]) + 2) / 3;
    }
    return symbol;
  });
  for (const int bits : {64, 32})
    CHECK(distance(host.apply_resident(QL_M, wave, all, all, bits), expected) < tolerance_of(bits));
}

TEST_CASE("the Brillouin operator with kappa is 2 kappa times that with mass", "[operators]") {
  constexpr Coord dims{4, 2, 2, 4};
  const Host host(dims, "", "action=brillouin csw=1 mass=0.1");
  const Array psi = formula_spinor(2, dims);
  const Array with_mass = host.apply(QL_M, psi);
  ok(ql_operator_set(host.op.get(), "kappa", 1 / 8.2));
  CHECK(distance(host.apply(QL_M, psi), 2 / 8.2 * with_mass) < 1e-14);
}

TEST_CASE("every method solves the Brillouin operator", "[operators]") {
  constexpr Coord dims{4, 4, 2, 4};
  const Host host(dims, "partition=1,0,0,1", "action=brillouin csw=1 mass=-0.3");
  const auto [options, part] =
      GENERATE(table<std::string, int>({{"", QL_M},
                                        {"method=cg", QL_M},
                                        {"method=bicgstab precision=64 dagger=on", QL_M + QL_DAGGER},
                                        {"method=block-cg", QL_M},
                                        {"system=normal", QL_NORMAL}}));
  CAPTURE(options);
  constexpr int count = 3;
  const Array b = formula_spinor(2, dims, count);
  const Solution solution = host.solve(options, b, {}, count);
  CHECK(solution.status == QL_OK);
  CHECK(distance(host.apply(part, solution.x, count), b) <= 1e-10);
}

TEST_CASE("what the Brillouin operator lacks is refused by name", "[operators]") {
  constexpr Coord dims{2, 2, 2, 2};
  const Host host(dims, "", "action=brillouin mass=0.1");
  const Array psi = formula_spinor(2, dims);
  REQUIRE_ERROR(QL_UNSUPPORTED, "no even-odd parts", host.apply(QL_SCHUR, psi));
  REQUIRE_ERROR(QL_UNSUPPORTED, "no even-odd parts", host.solver("system=schur"));
  REQUIRE_ERROR(QL_UNSUPPORTED, "64 or 32 bits", host.solver("precision=16"));
  REQUIRE_ERROR(QL_UNSUPPORTED, "64 or 32 bits", host.apply_resident(QL_M, psi, all, all, 16));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "isotropic", Host(dims, "", "action=brillouin mass=0.1 xi0=2"));
}
