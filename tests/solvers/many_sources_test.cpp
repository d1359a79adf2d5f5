#include <algorithm>
#include <cfenv>

#include "lattice/field/batches.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace many_sources_test {
namespace {

constexpr Coord dims{4, 4, 2, 4};
constexpr const char* clover = "action=clover kappa=0.14 csw=1.2 twist=0.1,0,0,0";

/// A zero source must give zero.
void check_solved(const Host& host, int part, const Solution& solution, const Array& b, int count,
                  double tolerance = 1e-10) {
  CHECK(solution.status == QL_OK);
  const Array image = host.apply(part, solution.x, count);
  for (int i = 0; i < count; ++i) {
    CAPTURE(i);
    CHECK(length(column(image, i, count) + -1.0 * column(b, i, count)) <=
          tolerance * length(column(b, i, count)));
  }
}

Array point(int component) {
  Array b(volume(dims) * 12);
  b[component] = 1;
  return b;
}

}  // namespace

TEST_CASE("batches are as few and as even as they can be", "[solvers]") {
  for (int sources = 1; sources <= 30; ++sources)
    for (int most = 1; most <= 13; ++most) {
      const std::vector<Batch> batches = even_batches(sources, most);
      REQUIRE(std::ssize(batches) == (sources + most - 1) / most);
      int next = 0;
      for (const Batch batch : batches) {
        REQUIRE(
            (batch.first == next && batch.count <= batches[0].count && batch.count + 1 >= batches[0].count));
        next += batch.count;
      }
      REQUIRE((next == sources && batches[0].count <= most));
    }
}

TEST_CASE("any count is solved in batches of any size, from arrays or fields", "[solvers]") {
  const Host host(dims, GENERATE("fuse=on", "partition=0,1,0,1"), clover);
  const auto [count, options] = GENERATE(table<int, std::string>({{7, "batch=3"},
                                                                  {7, "batch=3 method=cg precision=16"},
                                                                  {12, ""},
                                                                  {12, "batch=12 precision=16"},
                                                                  {35, "method=block-cg"},
                                                                  {65, "batch=64"}}));
  CAPTURE(count, options);
  const Array b = formula_spinor(2, dims, count);
  const Solution solution = host.solve(options, b, {}, count);
  check_solved(host, QL_M, solution, b, count);

  const auto sources = host.field(fmt::format("count={}", count));
  const auto solutions = host.field(fmt::format("count={}", count));
  ok(ql_field_import(sources.get(), nullptr, b.data()));
  ok(ql_field_solve(host.solver(options).get(), solutions.get(), sources.get()));
  Array x(b.size());
  ok(ql_field_export(solutions.get(), nullptr, x.data()));
  CHECK(x == solution.x);
  // With these as guesses nothing is left to do.
  ok(ql_field_solve(host.solver(options + " guess=given max_iterations=0").get(), solutions.get(),
                    sources.get()));
  CHECK(host.solve(options + " guess=given", b, x, count).iterations == 0);
}

TEST_CASE("a clover solve takes several sources at a time unasked, if the back end has long vectors",
          "[solvers]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  const Host host(dims, "backend=" + backend + GENERATE("", " reproducible=on"), clover);
  std::string log;
  const ql_log_function append = [](int, const char* message, void* context) {
    *static_cast<std::string*>(context) += message;
  };
  ok(ql_lattice_set_log(host.lattice.get(), append, &log));
  host.solve("tolerance=0.1", formula_spinor(2, dims, 8), {}, 8);
  CAPTURE(backend, log);
  CHECK(log.find(backend.starts_with("avx") ? "8 sources, 4 at a time" : "8 sources, 1 at a time") !=
        std::string::npos);
}

TEST_CASE("each source of a batch stops at its own tolerance", "[solvers]") {
  const Host host(dims, "backend=" + GENERATE(from_range(backend_names())), clover);
  const std::string options =
      "absolute_tolerance=1e-9 " + std::string(GENERATE("method=cg", "method=bicgstab"));
  CAPTURE(options);
  const std::vector sources{formula_spinor(2, dims), 1e-7 * formula_spinor(3, dims), 0.0 * point(0),
                            1e-2 * point(5)};
  std::feclearexcept(FE_ALL_EXCEPT);
  const Solution together = host.solve(options + " batch=4", joined(sources), {}, 4);
  CHECK(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) == 0);
  CHECK(together.status == QL_OK);
  for (int i = 0; i < 4; ++i) {
    CAPTURE(i);
    const double alone = host.solve(options, sources[i]).iterations;
    CHECK(std::abs(together.iterations_of_source[i] - alone) <= 0.15 * alone);
    CHECK(length(host.apply(QL_M, column(together.x, i, 4)) + -1.0 * sources[i]) <=
          std::max(1e-9, 1e-10 * length(sources[i])));
  }
}

TEST_CASE("block CG solves every system in fewer iterations than CG", "[solvers]") {
  const auto [system, part, components] =
      GENERATE(table<std::string, int, int>({{"system=full dagger=on", QL_M + QL_DAGGER, 12},
                                             {"system=normal", QL_NORMAL, 12},
                                             {"system=schur-normal", QL_SCHUR_NORMAL, 6}}));
  CAPTURE(system);
  const Host host(dims, "", clover);
  constexpr int count = 12;
  const Array b = formula(2, volume(dims) * components * count);
  const Solution wide = host.solve(system + " method=block-cg precision=64", b, {}, count);
  const Solution mixed = host.solve(system + " method=block-cg precision=32", b, {}, count);
  check_solved(host, part, wide, b, count);
  check_solved(host, part, mixed, b, count);
  CHECK(std::max(wide.iterations, mixed.iterations) <
        0.8 * host.solve(system + " method=cg", b, {}, count).iterations);
  // Without even-odd preconditioning, rounding alone costs 32 bits one or two of its 54 iterations.
  if (part == QL_NORMAL) return;
  // Only below the rounding of 32 bits must the lowest modes be found again.
  const auto iterations = [&](const char* bits) {
    return host.solve(system + " method=block-cg tolerance=1e-5 precision=" + bits, b, {}, count).iterations;
  };
  CHECK(iterations("32") < 1.03 * iterations("64"));
}

TEST_CASE("block CG survives repeated, dependent and zero sources", "[solvers]") {
  // Which directions are dropped depends on the rounding, so a second back end is tried, but no slow one.
  const std::string backend = GENERATE(take(2, from_range(backend_names())));
  const Host host(dims, "threads=2 backend=" + backend, clover);
  const std::string options = "system=normal method=block-cg precision=" + std::string(GENERATE("64", "32"));
  const Array a = GENERATE(formula_spinor(2, dims), point(0));
  const Array other = point(7);
  // The last two lie in the Krylov space of the first, so the rank also falls during the solve.
  const Array image = host.apply(QL_NORMAL, a);
  const Array b = joined({a, a, 0.0 * a, other, Complex(0.3, 2) * a + other, a + 1e-7 * point(3), 1e-30 * a,
                          image, host.apply(QL_NORMAL, image)});
  CAPTURE(options, a);
  const Solution solution = host.solve(options, b, {}, 9);
  check_solved(host, QL_NORMAL, solution, b, 9);
  CHECK(solution.iterations_of_source[2] == 0);
  CHECK(std::ranges::max(solution.iterations_of_source) < 1.3 * host.solve("system=normal", a).iterations);
  CHECK(host.solve(options, 0.0 * b, {}, 9).x == 0.0 * b);
}

TEST_CASE("block CG copes with a block that fills the whole space", "[solvers]") {
  constexpr Coord tiny{2, 2, 2, 2};
  const Host host(tiny, "", clover);
  const Array b = formula_spinor(2, tiny, 29);
  check_solved(host, QL_M, host.solve("method=block-cg tolerance=1e-13", b, {}, 29), b, 29, 1e-13);
}

TEST_CASE("block CG says when it cannot go on", "[solvers]") {
  const Host host(dims, "", clover);
  const Array b = formula_spinor(2, dims, 3);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "64 or 32 bits", host.solver("method=block-cg precision=16"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "at most 32", host.solver("method=block-cg batch=33"));
  CHECK(host.solve("method=block-cg max_iterations=4", b, {}, 3).iterations == 12);
  const Solution stalled = host.solve("method=block-cg tolerance=0", b, {}, 3);
  CHECK(stalled.message.find("stalled") != std::string::npos);
  CHECK(stalled.residual < 1e-14);

  const Host singular(serial_lattice(dims), dims, unit_links(dims), "action=wilson mass=0 boundary=1,1,1,1");
  CHECK(singular.solve("method=block-cg", b, {}, 3).status == QL_NOT_CONVERGED);
}

}  // namespace many_sources_test
