#include <cmath>

#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"
#include "tests/support/properties.hpp"
#include "tests/support/reference_values.hpp"

using namespace ql;
using namespace ql::test;
using enum Sites;

namespace {

constexpr const char* phased_clover =
    "action=clover kappa=0.13 csw=1.3 boundary=-1,1,-1,-1 twist=0.3,0.7,-0.2,0.1";

/// What can be added to it.
constexpr std::array extras{"", " mu=0.2", " xi0=2.1 nu=0.9 csw_temporal=0.8", " csw=0 mu=-0.3 xi0=1.5",
                            " mu_even=0.3"};

}  // namespace

TEST_CASE("every back end matches the reference values", "[operators]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  const std::string compression = GENERATE("auto", "off");
  for (const ReferenceCase& reference : reference_applications) {
    const Array in = reference.input();
    CAPTURE(backend, compression, reference.options);
    const Host host(reference_dims, "backend=" + backend,
                    std::string(reference.options) + " compression=" + compression);
    CHECK(reference.error(host.apply(reference.part, in)) < 1e-13);
    CHECK(reference.error(host.apply_resident(reference.part, in, all, all, 32)) < 1e-5);
  }
}

TEST_CASE("every part agrees with scalar on any even shape, threads and partition", "[operators][gpu]") {
  const Coord dims = GENERATE(from_range(test_shapes(6)));
  const std::string options = std::string(phased_clover) + GENERATE(from_range(extras)) +
                              (dims[0] % 4 == 0 ? " compression=off" : " schur=symmetric");
  check_parts_against_scalar(dims, options, formula_spinor(2, dims));
}

TEST_CASE("the clover operator is gauge covariant and gamma5-hermitian", "[operators]") {
  const Coord dims = GENERATE(from_range(test_shapes(4)));
  const std::string tuning = random_tuning(dims, GENERATE(from_range(backend_names())));
  CAPTURE(extents_text(dims), tuning);
  const Host host(dims, tuning, phased_clover);
  check_symmetries(host, dims);
}

TEST_CASE("free plane waves see the Wilson symbol, with the momenta that the boundary allows", "[operators]") {
  const Coord dims = GENERATE(from_range(test_shapes(4)));
  const std::string tuning = random_tuning(dims, GENERATE(from_range(backend_names())));
  CAPTURE(extents_text(dims), tuning);
  const Host host(serial_lattice(dims, tuning), dims, unit_links(dims),
                  "action=clover csw=1 mass=0.3 boundary=1,-1,1,-1 twist=0.4,0,-0.7,0.2");
  const auto [wave, expected] = plane_wave(dims, {2 + 0.4, 1.0, 4 - 0.7, -1 + 0.2}, [](const Momentum& p) {
    Symbol symbol{.scalar = 0.3, .vector = {}};
    for (int mu = 0; mu < axes; ++mu) {
      symbol.scalar += 1 - std::cos(p[mu]);
      symbol.vector[mu] = std::sin(p[mu]);
    }
    return symbol;
  });
  for (const int bits : {64, 32, 16})
    CHECK(distance(host.apply_resident(QL_M, wave, all, all, bits), expected) < tolerance_of(bits));
}

TEST_CASE("the parts compose as their formulas say, and each dagger is the adjoint", "[operators]") {
  constexpr Coord dims{4, 4, 2, 6};
  const std::string options = std::string(phased_clover) + GENERATE(from_range(extras));
  const Array whole = formula_spinor(2, dims);
  check_composition(dims, options, whole);
  const Host host(dims, "", options);
  for (const auto& [to, site, hop] : {std::tuple{even, QL_SITE_EE, QL_HOP_EO}, {odd, QL_SITE_OO, QL_HOP_OE}})
    CHECK(distance(part_of(host.apply(QL_M, whole), dims, to),
                   host.apply(site, part_of(whole, dims, to)) +
                       -0.13 * host.apply(hop, part_of(whole, dims, opposite(to)))) < 1e-14);
}

TEST_CASE("several sources in one field are each treated as one is", "[operators][gpu]") {
  constexpr Coord dims{4, 2, 6, 4};
  const std::string sweep = GENERATE("fuse=off partition=1,1,0,1", "fuse=on");
  const Host host(dims, sweep + " threads=2 prefetch=on backend=" + GENERATE(from_range(backend_names())),
                  phased_clover);
  constexpr int count = 5;
  const Array in = formula(2, volume(dims) / 2 * 12 * count);
  for (const int bits : {64, 32, 16}) {
    const Array together = host.apply_resident(QL_SCHUR, in, odd, odd, bits, count);
    for (int i = 0; i < count; ++i)
      CHECK(distance(column(together, i, count), host.apply(QL_SCHUR, column(in, i, count))) <
            tolerance_of(bits));
  }
}

TEST_CASE("any count of a host's spinors is applied, also in place", "[operators]") {
  constexpr Coord dims{4, 2, 2, 4};
  const Host host(dims, "", phased_clover);
  const int count = GENERATE(2, 12, 13, 29);
  const Array in = formula_spinor(2, dims, count);
  Array out = in;
  ok(ql_apply(host.op.get(), QL_M, nullptr, count, out.data(), out.data()));
  for (int i = 0; i < count; ++i)
    CHECK(distance(column(out, i, count), host.apply(QL_M, column(in, i, count))) < 1e-15);
}

TEST_CASE("an indefinite clover term is inverted accurately, and a singular one is an error",
          "[operators][gpu]") {
  constexpr Coord dims{6, 2, 2, 2};
  const std::string backend = "backend=" + GENERATE(from_range(backend_names()));
  const Array psi = formula(2, volume(dims) / 2 * 12);
  const Host indefinite(dims, backend, "action=clover mass=-4 csw=1");
  CHECK(distance(indefinite.apply(QL_SITE_INVERSE_EE, indefinite.apply(QL_SITE_EE, psi)), psi) < 1e-12);

  ok(ql_gauge_import(indefinite.gauge.get(), nullptr, unit_links(dims).data()));
  REQUIRE_ERROR(QL_SINGULAR, "singular on an even site", indefinite.apply(QL_SCHUR, psi));
  ok(ql_operator_set(indefinite.op.get(), "mass", -2));
  CHECK(distance(indefinite.apply(QL_SITE_INVERSE_EE, psi), 0.5 * psi) < 1e-15);
  REQUIRE_ERROR(QL_SINGULAR, "zero at this mass",
                Host(dims, backend, "action=wilson mass=-4").apply(QL_SCHUR, psi));
}

TEST_CASE("the clover inverse is accurate where only some sites are positive definite", "[operators][gpu]") {
  constexpr Coord dims{6, 4, 2, 4};
  const Host host(dims, "backend=" + GENERATE(from_range(backend_names())), "action=clover mass=0 csw=1");
  const Array psi = formula(2, volume(dims) / 2 * 12);
  for (int step = 0; step < 16; ++step) {
    CAPTURE(step);
    ok(ql_operator_set(host.op.get(), "mass", -3.9 + 0.1 * step));
    const Array solution = host.apply(QL_SITE_INVERSE_EE, psi);
    CHECK(length(host.apply(QL_SITE_EE, solution) + -1.0 * psi) < 1e-14 * length(solution));
  }
}

TEST_CASE("links with signs folded in are used as given", "[operators]") {
  constexpr Coord dims{4, 4, 4, 4};
  Array links = formula_links(dims);
  for (std::size_t k = links.size() * 3 / 4; k < links.size(); ++k)
    if (k % 36 >= 27) links[k] = -links[k];
  const Host folded(serial_lattice(dims), dims, links, "action=clover mass=0.1 csw=1 boundary=1,1,1,1");
  const Array psi = formula_spinor(2, dims);
  const Array expected = Host(dims, "", "action=clover mass=0.1 csw=1").apply(QL_M, psi);
  for (const int bits : {64, 32, 16})
    CHECK(distance(folded.apply_resident(QL_M, psi, all, all, bits), expected) < tolerance_of(bits));
}

TEST_CASE("anisotropy weights the spatial hops and planes", "[operators][gpu]") {
  constexpr Coord dims{4, 2, 4, 6};
  const std::string backend = "backend=" + GENERATE(from_range(backend_names()));
  // Links scaled by w in space scale spatial hops by w, spatial planes by w^4 and temporal ones by w^2.
  const double w = 0.9 / 2.5;
  const auto scaled = [&](double factor) {
    Array links = formula_links(dims);
    for (std::size_t k = 0; k < links.size(); ++k) links[k] *= k % 36 < 27 ? factor : 1;
    return links;
  };
  const Host isotropic(serial_lattice(dims, backend), dims, scaled(w),
                       fmt::format("action=clover mass={} csw={}", 0.2 + 3 * w - 3, 1.1 / 0.25));
  const auto thin = make(ql_gauge_create, ql_gauge_destroy, isotropic.lattice.get(), nullptr);
  ok(ql_gauge_import(thin.get(), nullptr, scaled(0.5).data()));
  ok(ql_operator_set_links(isotropic.op.get(), "clover", thin.get()));
  const Array psi = formula_spinor(2, dims);
  const Array expected = isotropic.apply(QL_M, psi);

  const Host host(dims, backend, "action=clover mass=0.2 xi0=2.5 nu=0.9 csw=3");
  CHECK(distance(host.apply(QL_M, psi), expected) > 0.01);
  ok(ql_operator_set(host.op.get(), "csw", 1.1 * 0.25 * 2.5));
  ok(ql_operator_set(host.op.get(), "csw_temporal", 1.1));
  CHECK(distance(host.apply(QL_M, psi), expected) < 1e-14);
  ok(ql_operator_set(host.op.get(), "kappa", 1 / 8.4));
  CHECK(distance(host.apply(QL_M, psi), 2 / 8.4 * expected) < 1e-14);
}

TEST_CASE("a twisted mass can come and go between calls, and makes any diagonal term invertible",
          "[operators][gpu]") {
  constexpr Coord dims{6, 2, 2, 2};
  const Host host(dims, "backend=" + GENERATE(from_range(backend_names())), "action=clover mass=-4 csw=1");
  const Array psi = formula(2, volume(dims) / 2 * 12);
  const Array untwisted = host.apply(QL_SITE_INVERSE_OO, psi);
  for (const double mu : {1e-9, 0.3, -0.3}) {
    ok(ql_operator_set(host.op.get(), "mu", mu));
    CHECK(distance(host.apply(QL_SITE_OO, host.apply(QL_SITE_INVERSE_OO, psi)), psi) < 1e-12);
  }
  ok(ql_operator_set(host.op.get(), "mu", 0));
  CHECK(host.apply(QL_SITE_INVERSE_OO, psi) == untwisted);

  ok(ql_gauge_import(host.gauge.get(), nullptr, unit_links(dims).data()));
  ok(ql_operator_set(host.op.get(), "mu", 0.5));
  CHECK(distance(host.apply(QL_SITE_INVERSE_OO, psi), Complex(0, -2) * gamma5(psi)) < 1e-15);
}
