#include <algorithm>
#include <cmath>

#include "api/handles.hpp"
#include "lattice/field/random.hpp"
#include "solvers/krylov/krylov.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace mixed_precision_test {
namespace {

constexpr Coord dims{4, 4, 4, 8};

Host thermalised(const std::string& lattice_options, const std::string& operator_options) {
  Host host(serial_lattice(dims, lattice_options), dims, unit_links(dims), operator_options);
  ok(ql_gauge_heatbath(host.gauge.get(), "beta=5.7 updates=10 overrelaxation=1"));
  return host;
}

}  // namespace

TEST_CASE("every precision reaches the 64-bit residual, on both sides of the critical kappa", "[solvers]") {
  // On these links CG is slowest at about the middle one.
  const double kappa = GENERATE(0.15, 0.16, 0.17);
  const std::string method = GENERATE("method=auto", "method=cg");
  const Host host = thermalised("fuse=on threads=2", fmt::format("action=wilson kappa={}", kappa));
  const Array b = formula_spinor(2, dims);
  const Solution wide = host.solve(method + " tolerance=1e-12 precision=64", b);
  for (const std::string precision : {"64", "32", "16", "auto"}) {
    CAPTURE(kappa, method, precision);
    const Solution solution = host.solve(fmt::format("{} tolerance=1e-12 precision={}", method, precision), b);
    CHECK(solution.status == QL_OK);
    CHECK(distance(host.apply(QL_M, solution.x), b) <= 1e-12);
    // Past the critical kappa BiCGStab's count is chaotic, in 64 bits too.
    if (method == "method=cg" || kappa == 0.15) CHECK(solution.iterations < 3 * wide.iterations);
  }
}

TEST_CASE("narrow iterations do not see the size of the source", "[solvers]") {
  const Host host =
      thermalised("fuse=on backend=" + GENERATE(from_range(backend_names())), "action=clover kappa=0.08 csw=1");
  const std::string options = GENERATE("precision=16 method=cg", "precision=16", "precision=32");
  const Array b = formula_spinor(2, dims);
  const double iterations = host.solve(options, b).iterations;
  for (const double scale : {1e-30, 1e30}) {
    const Solution solution = host.solve(options, scale * b);
    CHECK(distance(host.apply(QL_M, solution.x), scale * b) <= 1e-10);
    CHECK(std::abs(solution.iterations - iterations) <= 1);
  }
}

TEST_CASE("a solve that 32 bits cannot finish moves up to 64 by itself", "[solvers]") {
  // On unit links the smallest eigenvalue is the mass, which is lost when 4 + mass is rounded to a float.
  const Host host(serial_lattice(dims), dims, unit_links(dims), "action=wilson mass=3e-8 boundary=1,1,1,1");
  const Array b = formula_spinor(2, dims);
  CHECK(host.solve("precision=32 tolerance=1e-7", b).status == QL_NOT_CONVERGED);
  const Solution solution = host.solve("tolerance=1e-7", b);
  CHECK(solution.status == QL_OK);
  CHECK(distance(host.apply(QL_M, solution.x), b) <= 1e-7);
}

TEST_CASE("16 bits are given up when a tenfold fall takes long, if there are more to go on with", "[solvers]") {
  // On random links and past the critical kappa, the spectrum is dense around zero.
  const Host host(dims, "threads=1", "action=wilson kappa=0.3");
  host.gauge->gauge->set_random(1);
  DiracOperator& dirac = host.op->state->ready();
  const Field x(dirac.lattice(), dirac.shape(Precision::f64, Sites::odd, 1));
  const Field b(dirac.lattice(), x.shape());
  fill_gaussian(b, 1);
  Workspace workspace(dirac.lattice());
  const auto iterations = [&](bool impatient) {
    zero(x);
    SolveState state{true, {0}, Reals(1)};
    conjugate_gradient({{dirac, SchurOperator{Sites::odd}}, {}, x, b},
                       {Precision::i16, {1e-10}, 1500, impatient}, state, workspace);
    return state.iterations[0];
  };
  CHECK(iterations(false) == 1500);
  CHECK(iterations(true) < 400);
}

TEST_CASE("the reliable updates of block CG keep its Krylov space", "[solvers]") {
  const Host host({4, 4, 2, 4}, "threads=1", "action=clover kappa=0.14 csw=1.2 twist=0.1,0,0,0");
  DiracOperator& dirac = host.op->state->ready();
  constexpr int count = 12;
  const Sites sites = GENERATE(Sites::all, Sites::odd);
  const Field x(dirac.lattice(), dirac.shape(Precision::f64, sites, count));
  const Field b(dirac.lattice(), x.shape());
  Workspace workspace(dirac.lattice());
  const auto iterations = [&](double fall) {
    int sum = 0;
    for (int seed = 1; seed <= 4; ++seed) {
      fill_gaussian(b, seed);
      zero(x);
      SolveState state{true, std::vector<int>(count), Reals(count)};
      const Reals targets = 1e-4 * std::sqrt(norm2(b));
      block_cg({{dirac, full_or_schur(sites)}, 0.0, x, b}, {Precision::f32, targets, 200, false, fall}, state,
               workspace);
      CHECK(state.residuals[0] <= targets[0]);
      sum += std::ranges::max(state.iterations);
    }
    return sum;
  };
  // With no fall to wait for, the only updates are those at the target.
  CHECK(iterations(0.1) < 1.03 * iterations(0));
}

}  // namespace mixed_precision_test
