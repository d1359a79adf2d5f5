#include <cmath>

#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"
#include "tests/support/properties.hpp"
#include "tests/support/reference_values.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;
using namespace ql::test;
using enum Sites;

namespace {

std::string phased_mobius(int ls) {
  return fmt::format(
      "action=mobius mass=0.07 m5=1.6 b=1.4 c=0.3 ls={} boundary=-1,1,-1,-1 twist=0.3,0.7,-0.2,0.1", ls);
}

Array reflected_in_s(const Array& psi, std::size_t ls) {
  Array result(psi.size());
  for (std::size_t k = 0; k < psi.size(); ++k)
    result[k] = psi[(k / 12 / ls * ls + ls - 1 - k / 12 % ls) * 12 + k % 12];
  return result;
}

}  // namespace

TEST_CASE("every Möbius part agrees with scalar on any even shape, threads and partition", "[operators][gpu]") {
  const auto [dims, ls, more] =
      GENERATE(table<Coord, int, std::string>({{{2, 2, 2, 2}, 17, " schur=symmetric"},
                                               {{6, 6, 2, 2}, 2, " compression=off"},
                                               {{4, 2, 10, 2}, 3, " b=1 c=0 gamma5=-1"},
                                               {{8, 4, 2, 4}, 4, " schur=symmetric mass=-0.2"}}));
  check_parts_against_scalar(dims, phased_mobius(ls) + more, formula_spinor(2, dims, ls));
}

TEST_CASE("the Möbius parts compose as their formulas say, and each dagger is the adjoint", "[operators]") {
  constexpr Coord dims{4, 2, 2, 6};
  const int ls = GENERATE(2, 5);
  // The last has no hop in its diagonal term, and the one before it the largest.
  check_composition(dims, phased_mobius(ls) + GENERATE("", " b=1 c=0 mass=1", " c=-1.4", " m5=2 c=0.5"),
                    formula_spinor(2, dims, ls));
}

TEST_CASE("the domain-wall hop is the Wilson hop on each slice, for several sources and with small tiles",
          "[operators]") {
  // Vectors this large make tiles of a few each.
  constexpr Coord dims{8, 8, 4, 2};
  constexpr int ls = 100;
  const Host host(dims, "threads=2 prefetch=on", phased_mobius(ls));
  const Host wilson(dims, "", "action=wilson mass=0 boundary=-1,1,-1,-1 twist=0.3,0.7,-0.2,0.1");
  const Array psi = formula(2, volume(dims) / 2 * 12 * ls * 2);
  const Array result = host.apply_resident(QL_HOP_EO, psi, even, odd, 64, 2);
  const auto slice = [&](const Array& fields, int source, std::size_t s) {
    const Array field = column(fields, source, 2);
    Array one(field.size() / ls);
    for (std::size_t k = 0; k < one.size(); ++k) one[k] = field[(k / 12 * ls + s) * 12 + k % 12];
    return one;
  };
  for (const auto& [source, s] : {std::pair{0, 0}, {1, 37}, {1, ls - 1}})
    CHECK(distance(slice(result, source, s), wilson.apply(QL_HOP_EO, slice(psi, source, s))) < 1e-15);
}

TEST_CASE("Shamir's operator is hermitian under gamma5 and the reflection in s, and Möbius is gauge covariant",
          "[operators]") {
  constexpr Coord dims{4, 2, 6, 4};
  constexpr int ls = 5;
  const std::string tuning = random_tuning(dims, GENERATE(from_range(backend_names())));
  const Array psi = formula_spinor(2, dims, ls);
  const auto flip = [](const Array& field) { return gamma5(reflected_in_s(field, ls)); };
  const Host shamir(dims, tuning, phased_mobius(ls) + " b=1 c=0");
  CHECK(distance(shamir.apply(QL_M + QL_DAGGER, psi), flip(shamir.apply(QL_M, flip(psi)))) < 1e-14);

  const Host host(dims, tuning, phased_mobius(ls));
  const Array m_psi = host.apply(QL_M, psi);
  CHECK(distance(Host(dims, tuning, phased_mobius(ls) + " gamma5=-1").apply(QL_M, reflected_in_s(psi, ls)),
                 reflected_in_s(m_psi, ls)) < 1e-14);
  check_covariance(host, psi);
}

TEST_CASE("the Pauli-Villars operator is that of mass 1, and leaves the quarks' as it was", "[operators]") {
  constexpr Coord dims{4, 2, 2, 4};
  const Host host(dims, "", phased_mobius(4));
  const Host heavy(dims, "", phased_mobius(4) + " mass=1");
  const Array psi = formula_spinor(2, dims, 4);
  const Array light = host.apply(QL_M, psi);
  CHECK(host.apply(QL_M + QL_PAULI_VILLARS, psi) == heavy.apply(QL_M, psi));
  const Array half = part_of(psi, dims, odd);
  CHECK(host.apply(QL_SCHUR + QL_DAGGER + QL_PAULI_VILLARS, half) == heavy.apply(QL_SCHUR + QL_DAGGER, half));
  CHECK(host.apply(QL_M, psi) == light);
}

TEST_CASE("every back end gives the reference quark propagator", "[operators]") {
  const Array source = reference_propagator.input();
  // Each starts from the solution of the one before, which saves the slow ones their iterations.
  Array bulk(6 * source.size());
  for (const std::string& backend : backend_names()) {
    CAPTURE(backend);
    const Host host(reference_dims, "backend=" + backend, reference_propagator.options);
    bulk =
        host.solve("guess=given tolerance=1e-12", host.apply_into(bulk.size(), QL_WALL_SOURCE, source), bulk).x;
    CHECK(reference_propagator.error(host.apply_into(source.size(), QL_WALL_QUARKS, bulk)) < 1e-10);
  }
}

TEST_CASE("every method solves every Möbius system, for several sources", "[operators]") {
  constexpr Coord dims{4, 2, 2, 4};
  constexpr int ls = 3;
  const Host host(dims, "threads=2 partition=0,1,0,1", phased_mobius(ls) + " schur=symmetric");
  const auto [options, part] =
      GENERATE(table<std::string, int>({{"", QL_M},
                                        {"precision=16 batch=3", QL_M},
                                        {"method=block-cg dagger=on", QL_M + QL_DAGGER},
                                        {"system=normal precision=64", QL_NORMAL},
                                        {"system=schur batch=2", QL_SCHUR},
                                        {"system=schur-normal", QL_SCHUR_NORMAL}}));
  CAPTURE(options);
  const std::int64_t size = volume(dims) * 12 * ls / (part == QL_SCHUR || part == QL_SCHUR_NORMAL ? 2 : 1);
  // The first is idle from the start.
  const Array b = joined({Array(size), formula(2, 2 * size)});
  const Solution solution = host.solve(options, b, {}, 3);
  CHECK(solution.status == QL_OK);
  CHECK(distance(host.apply(part, solution.x, 3), b) <= 1e-10);
}

TEST_CASE("the balanced Schur operator saves iterations on every back end", "[operators]") {
  constexpr Coord dims{2, 2, 2, 4};
  const Host host(dims, "backend=" + GENERATE(from_range(backend_names())),
                  "action=mobius mass=0.1 m5=1.8 b=3 c=2 ls=4");
  const Array b = formula_spinor(2, dims, 4);
  for (const std::string options : {"precision=64", "precision=16"}) {
    const Solution right_preconditioned = host.solve(options, b);
    CHECK(distance(host.apply(QL_M, right_preconditioned.x), b) <= 1e-10);
    // The adjoint has the same singular values, and is not right-preconditioned.
    CHECK(right_preconditioned.iterations < 0.8 * host.solve(options + " dagger=on", b).iterations);
    CHECK(host.solve(options + " guess=given tolerance=1e-11", b, right_preconditioned.x).iterations <
          right_preconditioned.iterations / 3);
  }
}

TEST_CASE("the physical system is M between the walls, also on resident fields", "[operators]") {
  constexpr Coord dims{4, 2, 2, 4};
  constexpr int ls = 4;
  const Host host(dims, "", phased_mobius(ls));
  const Array sources = formula_spinor(2, dims, 3);
  const Array quarks = host.solve("system=physical batch=2", sources, {}, 3).x;
  const Array last = column(sources, 2, 3);
  const Array bulk = host.solve("", host.apply_into(last.size() * ls, QL_WALL_SOURCE, last)).x;
  CHECK(distance(column(quarks, 2, 3), host.apply_into(last.size(), QL_WALL_QUARKS, bulk)) < 1e-9);

  const auto b = host.field("physical=on count=3");
  const auto x = host.field("physical=on count=3");
  ok(ql_field_import(b.get(), nullptr, sources.data()));
  ok(ql_field_solve(host.solver("system=physical batch=2").get(), x.get(), b.get()));
  Array resident(sources.size());
  ok(ql_field_export(x.get(), nullptr, resident.data()));
  CHECK(resident == quarks);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "ls=4", ok(ql_field_solve(host.solver("").get(), x.get(), b.get())));
}

TEST_CASE("five-dimensional fields are written as NumPy arrays alone", "[operators]") {
  const Host host({2, 4, 2, 6}, "", phased_mobius(5));
  const TemporaryFile file("");
  const auto field = host.field("count=2");
  ok(ql_field_write(field.get(), nullptr, file.path(), "format=npy"));
  CHECK(contents_of(file.path()).find("(2, 6, 2, 4, 2, 5, 4, 3)") != std::string::npos);
  CHECK(contents_of(file.path()).size() == 128 + 2 * 96 * 5 * 12 * sizeof(Complex));
  REQUIRE_ERROR(QL_UNSUPPORTED, "npy", ok(ql_field_write(field.get(), nullptr, file.path(), nullptr)));
}

TEST_CASE("what a domain wall cannot do is refused by name", "[operators]") {
  constexpr Coord dims{2, 2, 2, 2};
  const Array psi = formula_spinor(2, dims, 2);
  const auto use = [&](const std::string& options, int part = QL_M) {
    Host(dims, "", options).apply(part, psi);
  };
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "m5", use("action=mobius mass=0.1 b=1 c=0 ls=2"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "has no csw", use(phased_mobius(2) + " csw=1"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "has no ls", use("action=wilson mass=0 ls=2"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "between -b and b", use(phased_mobius(2) + " c=2"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "ls", use(phased_mobius(1)));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "not a part", use(phased_mobius(2), QL_WALL_QUARKS + QL_DAGGER));
  REQUIRE_ERROR(QL_SINGULAR, "singular", use(phased_mobius(2) + " m5=4 mass=-1", QL_SCHUR));
  REQUIRE_ERROR(QL_UNSUPPORTED, "action=mobius", use("action=wilson mass=0", QL_M + QL_PAULI_VILLARS));
  REQUIRE_ERROR(QL_UNSUPPORTED, "only with the actions staggered", use(phased_mobius(2), QL_PARITY_NORMAL));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "guess",
                Host(dims, "", phased_mobius(2)).solver("system=physical guess=given"));
}
