// When method=auto turns to multigrid.
#include "tests/support/catch.hpp"
#include "tests/support/kept_solver.hpp"

using namespace ql;
using namespace ql::test;

namespace automatic_multigrid_test {
namespace {

/// This is the smallest volume on which multigrid is chosen. A long lattice with smooth links has many low
/// modes.
constexpr Coord dims{4, 4, 4, 64};
/// CG needs about 450 iterations for these quarks, which is less than a set-up costs.
constexpr const char* light = "action=wilson kappa=0.135 mu=0.002";

Host thermal_host(const std::string& lattice = "") {
  static const Array links = [] {
    const Host host(dims, "", light);
    ok(ql_gauge_heatbath(host.gauge.get(), "beta=10 updates=5"));
    return host.links();
  }();
  return {serial_lattice(dims, lattice), dims, links, light};
}

}  // namespace

TEST_CASE("multigrid is chosen at once for many light sources, and not for one or for heavy ones",
          "[solvers]") {
  const Host host = thermal_host();
  const Array one = formula_spinor(2, dims);
  const Solution krylov = host.solve("method=cg", one);
  CHECK(host.solve("", one).x == krylov.x);

  constexpr int count = 8;
  const Array b = formula_spinor(2, dims, count);
  KeptSolver solver(host, "");
  CHECK(distance(host.apply(QL_M, solver.solve(b, count), count), b) <= 1e-10);
  CHECK(solver.logged("going on with multigrid: each of 8 sources"));
  CHECK(solver["setup_seconds"] > 0);
  CHECK(solver["iterations"] < 0.25 * count * krylov.iterations);

  solver.solve(one);
  CHECK(solver.logged("choosing multigrid"));
  CHECK_FALSE(solver.logged("setting up"));
  ok(ql_operator_set(host.op.get(), "kappa", 0.1));
  CHECK(solver.solve(b, count) == host.solve("method=cg", b, {}, count).x);
}

TEST_CASE("sources that come one by one earn a set-up, which follows nearby links and is dropped for others",
          "[solvers]") {
  const Host host = thermal_host();
  const Array b = formula_spinor(2, dims);
  KeptSolver solver(host, "");
  int solves = 0;
  for (; solves < 6 && !solver.logged("setting up"); ++solves) solver.solve(b);
  CHECK(solves > 1);
  CHECK(solves < 6);

  ok(ql_gauge_smear(host.gauge.get(), host.gauge.get(), "stout_steps=1 rho=0.001"));
  CHECK(distance(host.apply(QL_M, solver.solve(b)), b) <= 1e-10);
  CHECK(solver.logged("refreshing"));
  ok(ql_gauge_heatbath(host.gauge.get(), "beta=10 updates=2"));
  CHECK(distance(host.apply(QL_M, solver.solve(b)), b) <= 1e-10);
  CHECK_FALSE(solver.logged("multigrid"));
}

TEST_CASE("light shifts earn a set-up, and heavy ones are left to multi-shift CG", "[solvers]") {
  const Host host = thermal_host();
  const Array b = formula_spinor(2, dims);
  KeptSolver solver(host, "system=normal");
  const std::vector shifts{1e-6, 0.5};
  Array x = solver.solve_shifts(b, shifts);
  for (int solves = 1; solves < 4 && !solver.logged("multigrid"); ++solves) x = solver.solve_shifts(b, shifts);
  CHECK(solver.logged("multigrid for the lightest 1 of 2 shifts"));
  CHECK(distance(host.apply(QL_NORMAL, column(x, 0, 2)) + shifts[0] * column(x, 0, 2), b) <= 1e-10);
  solver.solve_shifts(b, {0.1, 0.5});
  CHECK_FALSE(solver.logged("multigrid"));
}

TEST_CASE("multigrid that has stalled is not tried again until the links are others", "[solvers]") {
  const Host host = thermal_host();
  const auto roughen = [&] { ok(ql_gauge_heatbath(host.gauge.get(), "beta=5.5 updates=10")); };
  roughen();
  ok(ql_operator_set(host.op.get(), "mu", 0.01));
  ok(ql_operator_set(host.op.get(), "kappa", 0.2));
  constexpr int count = 4;
  const Array b = formula_spinor(2, dims, count);
  KeptSolver solver(host, "");
  CHECK(distance(host.apply(QL_M, solver.solve(b, count), count), b) <= 1e-10);
  CHECK(solver.logged("going on without multigrid"));
  solver.solve(b, count);
  CHECK_FALSE(solver.logged("multigrid"));
  roughen();
  solver.solve(b, count);
  CHECK(solver.logged("setting up"));
}

TEST_CASE("multigrid is not chosen against reproducible=on or precision=64", "[solvers]") {
  const auto [lattice, options] =
      GENERATE(table<std::string, std::string>({{"reproducible=on", ""}, {"", "precision=64"}}));
  const Host host = thermal_host(lattice);
  constexpr int count = 4;
  KeptSolver solver(host, options);
  solver.solve(formula_spinor(2, dims, count), count);
  CHECK(solver["iterations"] > 350 * count);
  CHECK_FALSE(solver.logged("multigrid"));
}

}  // namespace automatic_multigrid_test
