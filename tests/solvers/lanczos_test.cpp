#include <algorithm>
#include <numbers>

#include "solvers/eigen/vector_set.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/kept_solver.hpp"

using namespace ql;
using namespace ql::test;

namespace lanczos_test {
namespace {

struct Modes {
  std::vector<double> values;
  Array vectors;
};

Modes eigenpairs(const Host& host, const std::string& options, int count, std::size_t size) {
  Modes modes{std::vector<double>(count), Array(count * size)};
  ok(ql_eigensolve(host.solver(options).get(), nullptr, count, modes.values.data(), modes.vectors.data()));
  return modes;
}

}  // namespace

TEST_CASE("Lanczos finds the lowest eigenpairs of the dense matrix", "[solvers]") {
  constexpr Coord dims{2, 2, 2, 2};
  const auto [action, system, part, size] = GENERATE(table<std::string, std::string, int, int>(
      {{"action=clover kappa=0.2 csw=1", "schur", QL_SCHUR_NORMAL, 96},
       {"action=staggered mass=0.1", "parity-normal", QL_PARITY_NORMAL, 24}}));
  CAPTURE(action);
  const Host host(dims, "", action);
  Eigen::MatrixXcd dense = Eigen::MatrixXcd::Identity(size, size);
  ok(ql_apply(host.op.get(), part, nullptr, size, dense.data(), dense.data()));
  const Eigen::VectorXd exact = modes_of(dense).values;

  constexpr int count = 9;
  const Modes modes = eigenpairs(host, "tolerance=1e-11 system=" + system, count, size);
  const auto values = Eigen::VectorXd::Map(modes.values.data(), count);
  const auto vectors = Eigen::MatrixXcd::Map(modes.vectors.data(), size, count);
  CHECK((values - exact.head(count)).norm() < 1e-12 * exact.maxCoeff());
  for (int i = 0; i < count; ++i) {
    const Array v = column(modes.vectors, i, count);
    CHECK(length(host.apply(part, v) + -values[i] * v) <= 1e-11 * exact.maxCoeff());
    for (int j = 0; j <= i; ++j)
      CHECK(std::abs(vectors.col(j).dot(vectors.col(i)) - (i == j ? 1.0 : 0.0)) < 1e-13);
  }
}

TEST_CASE("Lanczos finds a free quark's eigenvalues as often as they occur", "[solvers]") {
  constexpr Coord dims{4, 4, 2, 6};
  constexpr double mass = 0.1;
  std::vector<double> exact;
  for (std::int64_t i = 0; i < volume(dims); ++i) {
    double scalar = mass;
    double square = 0;
    for (int axis = 0; axis < axes; ++axis) {
      const double p = 2 * std::numbers::pi * lexical_coord(i, dims)[axis] / dims[axis];
      scalar += 1 - std::cos(p);
      square += std::pow(std::sin(p), 2);
    }
    exact.insert(exact.end(), 12, scalar * scalar + square);
  }
  std::ranges::sort(exact);
  const Host host(serial_lattice(dims), dims, unit_links(dims),
                  fmt::format("action=wilson mass={} boundary=1,1,1,1", mass));
  std::vector<double> values(GENERATE(5, 15));
  ok(ql_eigensolve(host.solver("").get(), nullptr, static_cast<int>(values.size()), values.data(), nullptr));
  for (std::size_t i = 0; i < values.size(); ++i) CHECK(std::abs(values[i] - exact[i]) < 1e-12);
}

TEST_CASE("Lanczos says when it falls short, and refuses too many vectors", "[solvers]") {
  const Host host({4, 2, 2, 4}, "", "action=wilson mass=-1");
  REQUIRE_ERROR(QL_NOT_CONVERGED, "max_iterations was reached", eigenpairs(host, "max_iterations=2", 4, 768));
  REQUIRE_ERROR(QL_NOT_CONVERGED, "rounding error",
                eigenpairs(host, "tolerance=1e-18 max_iterations=1000000", 1, 768));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "at most half", eigenpairs(host, "", 385, 768));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "values is NULL",
                ok(ql_eigensolve(host.solver("").get(), nullptr, 1, nullptr, nullptr)));
}

TEST_CASE("low modes, found or given, cut CG's iterations and follow the operator", "[solvers]") {
  constexpr Coord dims{4, 2, 2, 4};
  const Host host(dims, "", "action=mobius ls=2 m5=1.8 b=1.5 c=0.5 mass=0.01");
  ok(ql_gauge_heatbath(host.gauge.get(), "beta=5.7 updates=10"));
  const Array b = formula_spinor(2, dims, 4);
  const Solution plain = host.solve("", b, {}, 2);
  constexpr int count = 24;
  const Modes modes = eigenpairs(host, "system=schur-normal", count, b.size() / 4);
  const bool given = GENERATE(false, true);
  KeptSolver solver(host, given ? "" : fmt::format("deflate={}", count));
  if (given) ok(ql_solver_deflate(solver.get(), nullptr, count, modes.vectors.data()));
  CHECK(distance(solver.solve(b, 2), plain.x) < 1e-8);
  CHECK(solver["iterations"] < 0.75 * plain.iterations);
  CHECK(solver.logged("Lanczos") == !given);
  solver.solve(b, 2);
  CHECK_FALSE(solver.logged("Lanczos"));

  ok(ql_operator_set(host.op.get(), "mass", 0.3));
  CHECK(distance(host.apply(QL_M, solver.solve(b, 2), 2), b) <= 1e-10);
  CHECK(solver.logged("Lanczos") == !given);
  if (!given) return;
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "vectors holds numbers that are not finite",
                ok(ql_solver_deflate(solver.get(), nullptr, 1, (NAN * b).data())));
  ok(ql_solver_deflate(solver.get(), nullptr, 0, nullptr));
  CHECK(solver.solve(b, 2) == host.solve("", b, {}, 2).x);
}

TEST_CASE("low modes do not make a solve slower where BiCGStab serves better", "[solvers]") {
  constexpr Coord dims{4, 4, 4, 4};
  const Host host(dims, "", "action=clover kappa=0.12 csw=1.5");
  ok(ql_gauge_heatbath(host.gauge.get(), "beta=5.7 updates=10"));
  const Array b = formula_spinor(2, dims);
  const Solution plain = host.solve("", b);
  KeptSolver solver(host, "deflate=8");
  CHECK(solver.solve(b) == plain.x);
  CHECK_FALSE(solver.logged("Lanczos"));
  ok(ql_solver_setup(solver.get()));
  CHECK(solver.solve(b) == plain.x);

  // Past the critical mass BiCGStab stalls, and later solves go straight to the modes.
  ok(ql_operator_set(host.op.get(), "kappa", 0.17));
  solver.solve(b);
  CHECK(solver.logged("Lanczos"));
  solver.solve(b);
  CHECK(solver["iterations"] < host.solve("method=cg", b).iterations);

  ok(ql_operator_set(host.op.get(), "kappa", 0.12));
  KeptSolver busy(host, "deflate=1 tolerance=1e-3");
  for (int source = 1; source <= 16; ++source) {
    busy.solve(b);
    CHECK(busy.logged("Lanczos") == (source == 16));
  }
}

}  // namespace lanczos_test
