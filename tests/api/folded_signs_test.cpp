// Links into which an application has already multiplied the antiperiodic sign.
#include <numbers>

#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace {

constexpr Coord signed_dims{4, 2, 2, 6};

/// Formula links, with those in t multiplied by a factor that depends on the site.
template <class Factor>
Array with_time_factors(const Factor& factor) {
  Array links = formula_links(signed_dims);
  for (std::size_t k = 0; k < links.size(); ++k)
    if (k / 9 % axes == time_axis)
      links[k] *= factor(lexical_coord(static_cast<std::int64_t>(k / 36), signed_dims));
  return links;
}

Complex boundary_sign(const Coord& x) { return x[time_axis] == signed_dims[time_axis] - 1 ? -1 : 1; }

Host host_on(const Array& links, const std::string& action) {
  return {serial_lattice(signed_dims), signed_dims, links, action};
}

}  // namespace

TEST_CASE("the antiperiodic sign is never applied twice unasked", "[api]") {
  const std::string wilson = "action=wilson mass=0.1";
  const Array psi = formula_spinor(2, signed_dims);
  const Array expected = host_on(formula_links(signed_dims), wilson).apply(QL_M, psi);
  const Array folded = with_time_factors(boundary_sign);

  const Host host = host_on(folded, wilson);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "already hold the antiperiodic sign", host.apply(QL_M, psi));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "already hold the antiperiodic sign", host.solve("", psi));
  CHECK(distance(host_on(folded, wilson + " boundary=1,1,1,1").apply(QL_M, psi), expected) < 1e-15);
  const auto layout = make(ql_layout_create, ql_layout_destroy, host.lattice.get(), "link_boundary=1,1,1,-1");
  ok(ql_gauge_import(host.gauge.get(), layout.get(), folded.data()));
  CHECK(distance(host.apply(QL_M, psi), expected) < 1e-15);

  const Array spread = with_time_factors([](const Coord&) { return std::polar(1.0, std::numbers::pi / 6); });
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "already hold", host_on(spread, wilson).apply(QL_M, psi));
}

TEST_CASE("the sign is told from staggered phases, in links that are not unitary too", "[api]") {
  const auto phase = [](const Coord& x) { return Complex((x[0] + x[1] + x[2]) % 2 == 0 ? 0.7 : -0.7); };
  const std::string staggered = "action=staggered mass=0.1 phases=included";
  const Array chi = formula(2, 3 * volume(signed_dims));
  CHECK_NOTHROW(host_on(with_time_factors(phase), staggered).apply(QL_M, chi));
  const Array both = with_time_factors([&](const Coord& x) { return phase(x) * boundary_sign(x); });
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "already hold", host_on(both, staggered).apply(QL_M, chi));
}

TEST_CASE("links that hold a sign are not projected to the group, which would destroy them", "[api]") {
  const Array folded = with_time_factors(boundary_sign);
  const Host host = host_on(folded, "action=wilson");
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "determinant other than 1",
                ok(ql_gauge_heatbath(host.gauge.get(), "beta=6")));
  CHECK(host.links() == folded);
  const auto projecting = make(ql_gauge_create, ql_gauge_destroy, host.lattice.get(), "reunitarise=on");
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "determinant other than 1",
                ok(ql_gauge_import(projecting.get(), nullptr, folded.data())));
  const Array spread = with_time_factors([](const Coord&) { return std::polar(1.0, std::numbers::pi / 96); });
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "determinant other than 1",
                ok(ql_gauge_import(projecting.get(), nullptr, spread.data())));
}

TEST_CASE("links that hold staggered phases are refused by the other actions", "[api]") {
  Array links = unit_links(signed_dims);
  for (std::size_t k = 0; k < links.size(); ++k) {
    const Coord x = lexical_coord(static_cast<std::int64_t>(k / 36), signed_dims);
    for (std::size_t nu = 0; nu < k / 9 % axes; ++nu) links[k] *= x[nu] % 2 == 0 ? 1 : -1;
  }
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "staggered phases",
                host_on(links, "action=wilson mass=0.1").apply(QL_M, formula_spinor(2, signed_dims)));
}

TEST_CASE("openQCD's links with open boundaries are refused, and zero links in another layout are not",
          "[api]") {
  const Host host =
      host_on(with_time_factors([](const Coord& x) { return boundary_sign(x) + 1.0; }), "action=wilson");
  const auto layout = make(ql_layout_create, ql_layout_destroy, host.lattice.get(), "link_sites=odd");
  Array links(volume(signed_dims) * 36);
  ok(ql_gauge_export(host.gauge.get(), layout.get(), links.data()));
  REQUIRE_ERROR(QL_UNSUPPORTED, "open boundaries",
                ok(ql_gauge_import(host.gauge.get(), layout.get(), links.data())));
}
