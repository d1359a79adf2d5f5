// Twisted masses on one parity, the exponential clover term and the twisted doublet.
#include "tests/support/catch.hpp"
#include "tests/support/kept_solver.hpp"
#include "tests/support/production_values.hpp"
#include "tests/support/properties.hpp"

using namespace ql;
using namespace ql::test;

namespace production_test {
namespace {

constexpr const char* exponential = "action=clover kappa=0.12 csw=1.9 clover_form=exponential twist=0.3,0,0,0";
constexpr const char* doublet = "action=doublet kappa=0.12 mu_bar=0.3 epsilon_bar=0.2 twist=0.3,0,0,0";

int flavours_in(const std::string& options) { return options.starts_with("action=doublet") ? 2 : 1; }

std::vector<std::string> variants() {
  const std::string two = doublet;
  return {exponential, std::string(exponential) + " mu_odd=0.2 csw_temporal=0.7 xi0=1.3", two,
          two + " csw=1.2 epsilon_bar=0.3",
          two + " csw=1.2 clover_form=exponential epsilon_bar=0.7 xi0=1.3 schur=symmetric compression=off"};
}

}  // namespace

TEST_CASE("every back end matches openQCD's and tmLQCD's operators", "[operators][gpu]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  for (const ProductionCase& one : production_applications) {
    CAPTURE(backend, one.lattice, one.result.options);
    const Host host(reference_dims, fmt::format("backend={} {}", backend, one.lattice), one.result.options);
    const Array in = part_of(one.input(), reference_dims, one.sites);
    CHECK(one.error(host.apply(one.result.part, in)) < 1e-13);
    CHECK(one.error(host.apply_resident(one.result.part, in, one.sites, one.sites, 32)) < 1e-5);
    CHECK(one.error(host.apply_resident(one.result.part, in, one.sites, one.sites, 16)) < 1e-3);
  }
}

TEST_CASE("every part of the exponential and of the doublet agrees with scalar", "[operators][gpu]") {
  const Coord dims = GENERATE(Coord{2, 2, 2, 2}, Coord{6, 2, 4, 6}, Coord{4, 8, 4, 8});
  for (const std::string& options : variants())
    check_parts_against_scalar(dims, options, formula_spinor(2, dims, flavours_in(options)));
}

TEST_CASE("their Schur operators are made of the blocks of M", "[operators]") {
  constexpr Coord dims{4, 2, 2, 4};
  for (const std::string& options : variants())
    check_composition(dims, options, formula_spinor(2, dims, flavours_in(options)));
}

TEST_CASE("every solver solves for the exponential term and for a doublet", "[operators]") {
  constexpr Coord dims{4, 4, 4, 8};
  const std::string options = GENERATE(std::string(exponential), std::string(doublet) + " csw=1.2");
  const Host host(dims, GENERATE("fuse=on", "time_boundary=open"), options);
  // Fields that M has made vanish on the boundaries, and the second source converges first.
  const Array one = host.apply(QL_M, formula_spinor(2, dims, flavours_in(options)));
  const Array b = joined({one, 0.0 * one, gamma5(one)});
  for (const char* method :
       {"", "method=cg precision=16", "method=bicgstab precision=32", "method=block-cg", "method=cg deflate=2",
        "stop=slices", "method=multigrid mg_vectors=4 mg_rounds=1"}) {
    CAPTURE(options, method);
    CHECK(distance(host.apply(QL_M, host.solve(method, b, {}, 3).x, 3), b) <= 1e-10);
  }
}

TEST_CASE("with the exponential term, a new mass needs a new coarse operator and a twisted mass does not",
          "[operators]") {
  constexpr Coord dims{4, 4, 4, 4};
  const Host host(dims, "", exponential);
  const Array b = formula_spinor(2, dims);
  KeptSolver solver(host, "method=multigrid mg_vectors=4 mg_block=2,2,2,2");
  solver.solve(b);
  ok(ql_operator_set(host.op.get(), "mu", 0.01));
  solver.solve(b);
  CHECK_FALSE(solver.logged("coarse operator"));
  ok(ql_operator_set(host.op.get(), "kappa", 0.125));
  CHECK(distance(host.apply(QL_M, solver.solve(b)), b) <= 1e-10);
  CHECK(solver.logged("coarse operator"));
}

TEST_CASE("an exponent that is too large is refused, on every back end", "[operators][gpu]") {
  constexpr Coord dims{2, 2, 2, 4};
  const Host host(dims, "backend=" + GENERATE(from_range(backend_names())),
                  "action=clover mass=-3.9 csw=2 clover_form=exponential");
  const Array psi = formula_spinor(2, dims);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "has a norm above 6", host.apply(QL_M, psi));
  ok(ql_operator_set(host.op.get(), "mass", -4));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "needs 4 + mass", host.apply(QL_M, psi));
  // The exponent is still several times as large as in any simulation.
  ok(ql_operator_set(host.op.get(), "mass", -3));
  CHECK(distance(host.apply(QL_M, psi),
                 Host(dims, "backend=scalar", "action=clover mass=-3 csw=2 clover_form=exponential")
                     .apply(QL_M, psi)) < 1e-13);
}

TEST_CASE("the convention check finds the form of the clover term and the masses of a doublet", "[operators]") {
  constexpr Coord dims{4, 2, 2, 4};
  const auto check = [&](const std::string& theirs, const std::string& mistake) {
    const Array psi = formula_spinor(2, dims, flavours_in(theirs));
    const Array result = Host(dims, "", theirs).apply(QL_M, psi);
    ok(ql_operator_check(Host(dims, "", theirs + " " + mistake).op.get(), QL_M, nullptr, result.data(),
                         psi.data(), nullptr));
  };
  REQUIRE_ERROR(QL_MISMATCH, "; the clover term has the other form: give clover_form=exponential",
                check(exponential, "clover_form=linear"));
  REQUIRE_ERROR(QL_MISMATCH, "give mu_bar=0.3,", check(doublet, "mu_bar=0.072"));
  REQUIRE_ERROR(QL_MISMATCH, "give epsilon_bar=0.2,", check(doublet, "epsilon_bar=-0.2"));
  REQUIRE_ERROR(QL_MISMATCH, "change gamma5", check(doublet, "convention=tmlqcd"));
}

}  // namespace production_test
