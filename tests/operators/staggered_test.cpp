#include <cmath>
#include <numbers>

#include "tests/support/asqtad.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"
#include "tests/support/properties.hpp"

using namespace ql;
using namespace ql::test;
using enum Sites;

namespace {

constexpr const char* phased_naik =
    "action=staggered mass=0.4 c1=9/8 c3=-1/24 boundary=-1,1,-1,-1 twist=0.3,0.7,-0.2,0.1";

Array formula_colours(const Coord& dims, int count = 1) { return formula(2, volume(dims) * 3 * count); }

/// Each link times factor(x, mu).
template <class Factor>
Array times(Array links, const Coord& dims, const Factor& factor) {
  for (std::int64_t k = 0; k < std::ssize(links); ++k)
    links[k] *= factor(lexical_coord(k / 36, dims), static_cast<int>(k / 9 % 4));
  return links;
}

double milc_phase(const Coord& x, int mu) {
  return std::array{x[3], x[3] + x[0], x[3] + x[0] + x[1], 0}[mu] % 2 == 0 ? 1 : -1;
}

/// The products of three links in a row.
Array tripled(const Array& links, const Coord& dims) {
  Array product = links;
  for (int step = 1; step < 3; ++step) {
    const Array left = std::exchange(product, Array(links.size()));
    for (std::int64_t k = 0; k < std::ssize(links); ++k) {
      const int mu = static_cast<int>(k / 9 % 4);
      const std::int64_t next =
          lexical_index(wrapped(lexical_coord(k / 36, dims) + along(mu, step), dims), dims);
      for (int c = 0; c < 3; ++c)
        product[k] += left[k - k % 3 + c] * links[(next * 4 + mu) * 9 + c * 3 + k % 3];
    }
  }
  return product;
}

}  // namespace

TEST_CASE("every staggered part agrees with scalar on any even shape, threads and partition",
          "[operators][gpu]") {
  const Coord dims = GENERATE(from_range(test_shapes(4)));
  check_parts_against_scalar(dims,
                             phased_naik + std::string(dims[0] % 4 == 0   ? " compression=off"
                                                       : dims[1] % 4 == 0 ? " c3=0"
                                                                          : " schur=symmetric"),
                             formula_colours(dims));
}

TEST_CASE("the staggered parts compose as their formulas say, and the operator is gauge covariant",
          "[operators]") {
  constexpr Coord dims{4, 2, 6, 4};
  const std::string options = phased_naik + std::string(GENERATE("", " convention=milc c3=0"));
  const Array whole = formula_colours(dims);
  check_composition(dims, options, whole);
  const Host host(dims, "", options);
  CHECK(distance(host.apply(QL_PARITY_NORMAL, part_of(whole, dims, odd)),
                 part_of(host.apply(QL_NORMAL, whole), dims, odd)) < 1e-14);
  check_covariance(host, whole);
}

TEST_CASE("many staggered sources in one field are each treated as one is", "[operators][gpu]") {
  constexpr Coord dims{4, 2, 2, 4};
  const Host host(dims, random_tuning(dims, GENERATE(from_range(backend_names()))), phased_naik);
  constexpr int count = 19;
  const Array in = formula_colours(dims, count);
  const Array together = host.apply_resident(QL_M, in, all, all, 64, count);
  for (int i = 0; i < count; ++i) CHECK(column(together, i, count) == host.apply(QL_M, column(in, i, count)));
}

TEST_CASE("free staggered waves see the sines of one and of three steps, also where those wrap",
          "[operators]") {
  const Coord dims = GENERATE(from_range(test_shapes(1)));
  const Host host(serial_lattice(dims, random_tuning(dims, GENERATE(from_range(backend_names())))), dims,
                  unit_links(dims),
                  "action=staggered mass=0.3 c1=1.1 c3=-0.2 boundary=1,-1,1,-1 twist=0.4,0,-0.7,0.2");
  constexpr Momentum half_turns{2 + 0.4, 1.0, 4 - 0.7, -1 + 0.2};
  double square = 0.3 * 0.3;
  Array wave(volume(dims) * 3, 1);
  for (int mu = 0; mu < axes; ++mu) {
    const double p = std::numbers::pi * half_turns[mu] / dims[mu];
    square += std::pow(1.1 * std::sin(p) - 0.2 * std::sin(3 * p), 2);
    for (std::int64_t k = 0; k < std::ssize(wave); ++k)
      wave[k] *= std::polar(1.0, p * lexical_coord(k / 3, dims)[mu]);
  }
  for (const int bits : {64, 32, 16})
    CHECK(distance(host.apply_resident(QL_NORMAL, wave, all, all, bits), square * wave) < tolerance_of(bits));
}

TEST_CASE("a host's fat and long links give the same operator with and without phases and signs",
          "[operators]") {
  const Coord dims = GENERATE(Coord{4, 2, 6, 4}, Coord{2, 4, 2, 2});
  const std::string tuning = random_tuning(dims, GENERATE(from_range(backend_names())));
  CAPTURE(extents_text(dims), tuning);
  // Unitary with any determinant, as the links are from which HISQ makes its long ones.
  const Array thin = times(formula_links(dims), dims,
                           [](const Coord& x, int mu) { return std::polar(1.0, 0.3 * x[0] + x[3] - mu); });
  const Array psi = formula_colours(dims);
  const Array expected = 2.0 * Host(serial_lattice(dims, "backend=scalar"), dims, thin,
                                    "action=staggered mass=0.1 c1=9/8 c3=-1/24 phases=milc compression=off")
                                   .apply(QL_M, psi);
  const auto check = [&](const Array& links, const char* layout_options, const std::string& options) {
    CAPTURE(layout_options, options);
    const Host host(dims, tuning, "action=staggered mass=0.1 convention=milc " + options);
    const auto layout = make(ql_layout_create, ql_layout_destroy, host.lattice.get(), layout_options);
    ok(ql_gauge_import(host.gauge.get(), layout.get(), (9.0 / 8 * links).data()));
    host.set_links("long", -1.0 / 24 * tripled(links, dims), layout.get());
    for (const int bits : {64, 32, 16})
      CHECK(distance(host.apply_resident(QL_M, psi, all, all, bits), expected) < tolerance_of(bits));
  };
  check(thin, "", "phases=milc");
  const Array with_phases = times(thin, dims, milc_phase);
  check(with_phases, "", "phases=included");
  const Array folded =
      times(with_phases, dims, [&](const Coord& x, int mu) { return mu == 3 && x[3] == dims[3] - 1 ? -1 : 1; });
  check(folded, "", "phases=included boundary=1,1,1,1");
  check(folded, "link_boundary=1,1,1,-1", "phases=included");
}

TEST_CASE("links that are not unitary are used as given, and new ones are seen", "[operators][gpu]") {
  constexpr Coord dims{4, 2, 2, 4};
  const Host host(dims, "backend=" + GENERATE(from_range(backend_names())), "action=staggered mass=0 c1=0");
  const Array psi = formula_colours(dims);
  const auto with_long = [&](const Array& links, int bits) {
    host.set_links("long", links);
    return host.apply_resident(QL_M, psi, all, all, bits);
  };
  const Array first = formula_links(dims, 4);
  // The second are multiples of unitary links, but of very different sizes.
  const Array second =
      times(formula_links(dims, 5), dims, [](const Coord& x, int) { return x[0] == 0 ? 1e-4 : 1; });
  for (const int bits : {64, 32, 16})
    CHECK(distance(with_long(first + second, bits), with_long(first, bits) + with_long(second, bits)) <
          tolerance_of(bits));

  const Host naik(dims, "", phased_naik);
  naik.apply(QL_M, psi);
  ok(ql_gauge_import(naik.gauge.get(), nullptr, first.data()));
  CHECK(naik.apply(QL_M, psi) == Host(serial_lattice(dims), dims, first, phased_naik).apply(QL_M, psi));
}

TEST_CASE("every method solves every staggered system, for several sources", "[operators]") {
  constexpr Coord dims{4, 4, 2, 4};
  const Host host(dims, "threads=2 partition=0,1,1,0",
                  phased_naik + std::string(GENERATE(" mass=0.1", " mass=-0.5 schur=symmetric",
                                                     " schur=symmetric parity=even")));
  const auto [options, part] =
      GENERATE(table<std::string, int>({{"", QL_M},
                                        {"precision=16", QL_M},
                                        {"method=bicgstab", QL_M},
                                        {"method=block-cg dagger=on", QL_M + QL_DAGGER},
                                        {"system=normal", QL_NORMAL},
                                        {"system=schur", QL_SCHUR},
                                        {"system=parity-normal", QL_PARITY_NORMAL}}));
  CAPTURE(options);
  const std::int64_t size = volume(dims) * 3 / (part == QL_SCHUR || part == QL_PARITY_NORMAL ? 2 : 1);
  const Array b = joined({Array(size), formula(2, 2 * size)});
  const Solution solution = host.solve(options, b, {}, 3);
  CHECK(solution.status == QL_OK);
  CHECK(distance(host.apply(part, solution.x, 3), b) <= 1e-10);
}

TEST_CASE("even-odd CG does not square the staggered Schur operator", "[operators]") {
  constexpr Coord dims{4, 4, 4, 4};
  const Host host(dims, "", "action=staggered mass=0.2");
  // The condition number is at most 1 + 16 / mass^2.
  const double bound = std::sqrt(1 + 16 / 0.04) / 2 * std::log(2 * std::sqrt(1 + 16 / 0.04) * 1e11);
  CHECK(host.solve("precision=64", formula_colours(dims)).iterations < bound);
  CHECK(2 * host.solve("system=schur", part_of(formula_colours(dims), dims, odd)).iterations <
        host.solve("system=schur-normal", part_of(formula_colours(dims), dims, odd)).iterations);
}

TEST_CASE("shifts are added to the staggered M^dagger M on one parity, even at zero mass", "[operators]") {
  constexpr Coord dims{4, 4, 2, 4};
  const Host host(dims, "", phased_naik + std::string(GENERATE(" mass=0", " convention=milc parity=even")));
  const Array b = formula(2, volume(dims) / 2 * 3);
  constexpr std::array shifts{0.5, 0.01, 3.0};
  Array x(b.size() * shifts.size());
  ok(ql_solve_shifts(host.solver("system=parity-normal").get(), nullptr, 3, shifts.data(), nullptr, x.data(),
                     b.data()));
  for (int i = 0; i < 3; ++i)
    CHECK(distance(host.apply(QL_PARITY_NORMAL, column(x, i, 3)) + shifts[i] * column(x, i, 3), b) <= 1e-10);
}

TEST_CASE("phases are not applied twice unasked, and other staggered mistakes are named", "[operators]") {
  constexpr Coord dims{2, 2, 2, 2};
  const Array psi = formula_colours(dims);
  const auto use = [&](const std::string& options, int part = QL_M) {
    Host(serial_lattice(dims), dims, times(formula_links(dims), dims, milc_phase),
         "action=staggered " + options)
        .apply(part, psi);
  };
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "phases=included", use("mass=0.1 convention=milc"));
  CHECK_NOTHROW(use("mass=0.1 phases=plain"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "has no kappa", use("kappa=0.1"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "c1", use("mass=0.1 c1=9/0"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "cannot be smeared",
                use("mass=0.1 phases=included stout_steps=1 rho=0.1"));
  REQUIRE_ERROR(QL_SINGULAR, "mass=0", use("mass=0 phases=included", QL_SCHUR));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "role", Host(dims, "", phased_naik).set_links("clover", unit_links(dims)));
}

TEST_CASE("every back end gives MILC's asqtad solutions", "[asqtad]") {
  SKIP_UNLESS(has_test_data(), "there is no QUARKLINE_TEST_DATA");
  check_asqtad(serial_lattice(asqtad_dims, "backend=" + GENERATE(from_range(backend_names()))));
}
