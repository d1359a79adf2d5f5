#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"
#include "tests/support/reference_values.hpp"

using namespace ql;
using namespace ql::test;

namespace {

constexpr Coord dims{4, 2, 6, 4};
constexpr const char* clover = "action=clover mass=0.1 csw=1";

/// formula(3)^dagger links, from an independent implementation in NumPy.
constexpr std::pair<const char*, Complex> probes[] = {
    {"ape_steps=2 alpha=0.4", {-20.85614217757139, 40.057790067894096}},
    {"ape_steps=2 alpha=0.4 smear_dims=3", {-29.798241040673506, 32.679729041094916}},
    {"stout_steps=2 rho=0.15 smear_dims=3", {-28.33272363021535, 34.428569926855786}},
    {"stout_steps=1 rho=3", {-28.488151981088315, 19.547096797544576}},
};

Array smeared(const Host& host, const char* options) {
  ok(ql_gauge_smear(host.gauge.get(), host.gauge.get(), options));
  return host.links();
}

}  // namespace

TEST_CASE("every back end matches the reference stout links", "[gauge]") {
  const Host host(reference_dims, "backend=" + GENERATE(from_range(backend_names())), clover);
  CHECK(reference_stout.error(smeared(host, reference_stout.options)) < 1e-13);
}

TEST_CASE("smearing matches its reference values, with the same bits on every back end", "[gauge]") {
  for (const auto& [options, probe] : probes) {
    CAPTURE(options);
    const Array links = smeared(Host(dims, "backend=scalar", clover), options);
    CHECK(std::abs(dot(formula(3, std::ssize(links)), links) - probe) < 1e-13 * length(links));
    for (const std::string& backend : backend_names()) {
      const Array own = smeared(Host(dims, "partition=1,0,1,1 threads=3 backend=" + backend, clover), options);
      // APE's projection takes an arc tangent, and a GPU has its own.
      const bool other_library =
          choose_backend(backend).memory->device != nullptr && std::string_view(options).starts_with("ape");
      CHECK((other_library ? distance(own, links) < 1e-14 : own == links));
    }
  }
}

TEST_CASE("an operator smears its own links, and follows changes of them and of the smearing", "[gauge]") {
  const Array psi = formula_spinor(2, dims);
  const auto expected = [&](const char* options, std::uint64_t seed) {
    const Host plain(serial_lattice(dims), dims, formula_links(dims, seed), clover);
    smeared(plain, options);
    return plain.apply(QL_M, psi);
  };
  const Host host(dims, "", clover + std::string(" stout_steps=2 rho=0.1"));
  CHECK(host.apply(QL_M, psi) == expected("stout_steps=2 rho=0.1", 1));
  CHECK(host.links() == formula_links(dims));
  ok(ql_gauge_import(host.gauge.get(), nullptr, formula_links(dims, 4).data()));
  CHECK(host.apply(QL_M, psi) == expected("stout_steps=2 rho=0.1", 4));
  ok(ql_operator_set(host.op.get(), "rho", 0.05));
  CHECK(host.apply(QL_M, psi) == expected("stout_steps=2 rho=0.05", 4));
  ok(ql_operator_set(host.op.get(), "stout_steps", 0));
  CHECK(host.apply(QL_M, psi) == expected("", 4));
}

TEST_CASE("smearing that is unclear or undefined is refused, and the links are kept", "[gauge]") {
  const Host host(dims, "", clover);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "needs rho", smeared(host, "stout_steps=1"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "without ape_steps", smeared(host, "alpha=0.5"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "not both", smeared(host, "stout_steps=1 rho=0.1 ape_steps=1 alpha=0.5"));
  const Array zeros = 0.0 * unit_links(dims);
  ok(ql_gauge_import(host.gauge.get(), nullptr, zeros.data()));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "finite", smeared(host, "ape_steps=1 alpha=1"));
  CHECK(host.links() == zeros);
}
