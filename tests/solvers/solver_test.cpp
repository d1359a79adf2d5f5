#include <cfenv>
#include <cmath>

#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"
#include "tests/support/reference_values.hpp"

using namespace ql;
using namespace ql::test;

namespace solver_test {
namespace {

constexpr Coord dims{4, 4, 6, 4};
constexpr const char* clover = "action=clover kappa=0.125 csw=1.2 twist=0.1,0,0,0";

double residual(const Host& host, int part, const Array& x, const Array& b) {
  return distance(host.apply(part, x), b);
}

bool mentions(const std::string& text, const char* words) { return text.find(words) != std::string::npos; }

}  // namespace

TEST_CASE("every back end reproduces the reference solution", "[solvers]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  CAPTURE(backend);
  const Host host(reference_dims, "backend=" + backend, reference_inverse.options);
  const Solution solution = host.solve("tolerance=2e-15", formula_spinor(2, reference_dims));
  CHECK(solution.status == QL_OK);
  CHECK(reference_inverse.error(solution.x) < 1e-13);
}

TEST_CASE("every method solves every system, and reports the true residual", "[solvers]") {
  const auto [system, part] =
      GENERATE(table<std::string, int>({{"system=full", QL_M},
                                        {"system=full dagger=on", QL_M + QL_DAGGER},
                                        {"system=schur", QL_SCHUR},
                                        {"system=schur dagger=on", QL_SCHUR + QL_DAGGER},
                                        {"system=normal", QL_NORMAL},
                                        {"system=schur-normal", QL_SCHUR_NORMAL}}));
  const std::string form =
      GENERATE("", " parity=even schur=symmetric", " mu=0.1 xi0=1.2", " mu=-0.1 schur=symmetric");
  const Host host(dims, "partition=0,0,0,1", clover + form);
  const Array b = formula(2, volume(dims) * (mentions(system, "schur") ? 6 : 12));
  for (const std::string method : {"cg", "bicgstab"}) {
    if (method == "bicgstab" && mentions(system, "normal")) continue;
    CAPTURE(system, form, method);
    const Solution wide =
        host.solve(fmt::format("{} method={} precision=64 tolerance=1e-12", system, method), b);
    const Solution mixed =
        host.solve(fmt::format("{} method={} precision=32 tolerance=1e-12", system, method), b);
    for (const Solution& solution : {wide, mixed}) {
      CHECK(solution.status == QL_OK);
      CHECK(residual(host, part, solution.x, b) <= 1e-12);
      CHECK(std::abs(solution.residual / residual(host, part, solution.x, b) - 1) < 1e-2);
    }
    // Reliable updates keep the Krylov space, so narrow iterations are nearly as good as wide ones.
    CHECK(mixed.iterations <= 1.2 * wide.iterations);
  }
}

TEST_CASE("the methods converge as fast as their theory says", "[solvers]") {
  // On unit links S^dagger S has two eigenvalues on this lattice, and S is normal with at most four.
  constexpr Coord tiny{2, 2, 2, 2};
  const Host host(serial_lattice(tiny), tiny, unit_links(tiny), "action=wilson mass=0.5 boundary=1,1,1,1");
  const Array b = formula_spinor(2, tiny);
  CHECK(host.solve("method=cg precision=64", b).iterations <= 3);
  CHECK(host.solve("method=bicgstab precision=64", b).iterations <= 3);
}

TEST_CASE("a source of any size, on one parity, at one point or zero is solved", "[solvers]") {
  const Host host(dims, "", clover);
  const std::string method = GENERATE("method=cg", "method=bicgstab");
  const Array b = formula_spinor(2, dims);
  const Solution plain = host.solve(method, b);
  for (const double scale : {1e-300, 1e-30, 1e30, 1e300}) {
    const Solution scaled = host.solve(method, scale * b);
    CHECK(scaled.status == QL_OK);
    CHECK(distance(1 / scale * scaled.x, plain.x) < 1e-8);
  }
  for (const std::size_t site : {0, 1}) {
    Array point(b.size());
    point[12 * site] = 1;
    CHECK(residual(host, QL_M, host.solve(method, point).x, point) <= 1e-10);
  }
  const Solution zero = host.solve(method + " guess=given", Array(b.size()), b);
  CHECK(zero.status == QL_OK);
  CHECK(zero.x == Array(b.size()));
  CHECK(zero.iterations == 0);
}

TEST_CASE("a guess is used only when it is given, and an absolute tolerance can end a solve", "[solvers]") {
  const Host host(dims, "", clover);
  const Array b = formula_spinor(2, dims);
  const Solution cold = host.solve("", b);
  const Array rough = host.solve("tolerance=1e-6", b).x;
  CHECK(host.solve("guess=given", b, cold.x).iterations == 0);
  CHECK(host.solve("guess=given", b, rough).iterations < 0.6 * cold.iterations);
  CHECK(host.solve("", b, Array(b.size(), std::nan(""))).x == cold.x);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "guess", host.solve("guess=given", b, Array(b.size(), std::nan(""))));

  const Solution loose = host.solve("tolerance=0 absolute_tolerance=1e-3", b);
  CHECK(loose.status == QL_OK);
  CHECK(residual(host, QL_M, loose.x, b) * length(b) <= 1e-3);
  CHECK(loose.iterations < cold.iterations);
}

TEST_CASE("a missed tolerance gives the best solution, its true residual and the reason", "[solvers]") {
  const Host host(dims, "", clover);
  const Array b = formula_spinor(2, dims);
  const Solution short_run = host.solve("max_iterations=4", b);
  CHECK(short_run.status == QL_NOT_CONVERGED);
  CHECK(short_run.iterations == 4);
  CHECK(mentions(short_run.message, "max_iterations"));
  CHECK(short_run.residual < 0.5);
  CHECK(std::abs(short_run.residual / residual(host, QL_M, short_run.x, b) - 1) < 1e-10);

  const Solution too_fine = host.solve("tolerance=1e-20", b);
  CHECK(too_fine.status == QL_NOT_CONVERGED);
  CHECK(mentions(too_fine.message, "stalled"));
  CHECK(too_fine.residual < 1e-15);
  CHECK(too_fine.iterations < 1000);

  // The constant spinor is a zero mode of the free massless operator.
  const Host singular(serial_lattice(dims), dims, unit_links(dims), "action=wilson mass=0 boundary=1,1,1,1");
  const Solution none = singular.solve("max_iterations=2000", b);
  CHECK(none.status == QL_NOT_CONVERGED);
  CHECK(none.residual < 1);
}

TEST_CASE("BiCGStab restarts where its shadow residual breaks down", "[solvers]") {
  // Opposite projectors annihilate each other, so on unit links a point source's second residual is orthogonal
  // to its first.
  const Host host(serial_lattice(dims), dims, unit_links(dims), "action=wilson kappa=0.0625");
  Array point(volume(dims) * 6);
  point[0] = 1;
  for (const std::string precision : {"64", "32"}) {
    const Solution solution = host.solve("system=schur method=bicgstab precision=" + precision, point);
    CHECK(solution.status == QL_OK);
    CHECK(solution.iterations < 20);
  }
}

TEST_CASE("where BiCGStab cannot converge, the default goes on with CG", "[solvers]") {
  // Far beyond the critical mass the spectrum surrounds the origin.
  const Host host(dims, "", "action=wilson mass=-2.2");
  const Array b = formula_spinor(2, dims);
  CHECK(host.solve("method=bicgstab max_iterations=3000", b).status == QL_NOT_CONVERGED);
  const Solution solution = host.solve("", b);
  CHECK(solution.status == QL_OK);
  CHECK(residual(host, QL_M, solution.x, b) <= 1e-10);
}

TEST_CASE("sources solved together each stop at their own tolerance", "[solvers]") {
  const Host host(dims, "", clover);
  const auto solver = host.solver(GENERATE("method=cg", "method=bicgstab"));
  Array b = formula_spinor(2, dims, 3);
  const std::size_t size = b.size() / 3;
  for (std::size_t k = 0; k < size; ++k) {
    b[size + k] = 0;
    b[2 * size + k] *= 1e-120;
  }
  const auto source = host.field("count=3");
  const auto solution = host.field("count=3");
  Array x(b.size());
  ok(ql_field_import(source.get(), nullptr, b.data()));
  ok(ql_field_solve(solver.get(), solution.get(), source.get()));
  ok(ql_field_export(solution.get(), nullptr, x.data()));
  for (const int i : {0, 2}) CHECK(residual(host, QL_M, column(x, i, 3), column(b, i, 3)) <= 1e-10);
  CHECK(column(x, 1, 3) == Array(size));
  double iterations = -1;
  ok(ql_solver_get_at(solver.get(), "iterations", 1, &iterations));
  CHECK(iterations == 0);
}

TEST_CASE("shifts in any order meet their own tolerances, for the price of the smallest", "[solvers]") {
  const Host host(dims, "", clover);
  const std::string precision = GENERATE("64", "auto");
  const auto solver = host.solver("system=schur precision=" + precision);
  const Array b = formula(2, volume(dims) * 6);
  const std::array shifts{0.5, 0.0, 100.0, 0.01};
  const std::array tolerances{1e-12, 1e-10, 1e-10, 1e-4};
  Array x(4 * b.size());
  ok(ql_solve_shifts(solver.get(), nullptr, 4, shifts.data(), tolerances.data(), x.data(), b.data()));
  std::array<double, 4> iterations{};
  for (int i = 0; i < 4; ++i) {
    CHECK(distance(host.apply(QL_SCHUR_NORMAL, column(x, i, 4)) + shifts[i] * column(x, i, 4), b) <=
          tolerances[i]);
    ok(ql_solver_get_at(solver.get(), "iterations", i, &iterations[i]));
  }
  double total = 0;
  ok(ql_solver_get(solver.get(), "iterations", &total));
  // In 32 bits each shift takes its last digits alone.
  const double smallest = host.solve("system=schur-normal precision=64", b).iterations;
  CHECK(total <= (precision == "64" ? smallest + 2 : 1.5 * smallest));
  CHECK(iterations[2] < iterations[1] / 4);
  CHECK(iterations[3] < iterations[1]);
}

TEST_CASE("close shifts to a tight tolerance take by default the iterations of 64 bits", "[solvers]") {
  const Host host(dims, "", "action=staggered mass=0.05");
  const Array b = formula(2, volume(dims) / 2 * 3);
  const int count = GENERATE(2, 10);
  std::vector<double> shifts{1e-4};
  while (std::ssize(shifts) < count) shifts.push_back(3 * shifts.back());
  const auto iterations = [&](const std::string& options) {
    const auto solver = host.solver("system=parity-normal tolerance=1e-12 " + options);
    Array x(count * b.size());
    ok(ql_solve_shifts(solver.get(), nullptr, count, shifts.data(), nullptr, x.data(), b.data()));
    double made = 0;
    ok(ql_solver_get(solver.get(), "iterations", &made));
    return made;
  };
  CHECK(iterations("") <= 1.1 * iterations("precision=64"));
}

TEST_CASE("a staggered mass may be negative, or tiny", "[solvers]") {
  const std::string system = GENERATE("system=full", "system=schur", "system=full dagger=on");
  const Array b = formula(2, volume(dims) * 3 / (system == "system=schur" ? 2 : 1));
  const auto solve = [&](double mass, const std::string& options) {
    const Host host(dims, "", fmt::format("action=staggered mass={}", mass));
    const Solution solution = host.solve(system + options, b);
    CHECK(solution.status == QL_OK);
    const int part = system == "system=schur" ? QL_SCHUR : system == "system=full" ? QL_M : QL_M + QL_DAGGER;
    CHECK(residual(host, part, solution.x, b) <= 1.01 * solution.residual);
    return solution.iterations;
  };
  CHECK(solve(-0.01, "") <= 1.1 * solve(0.01, ""));
  if (system == "system=schur") return;
  for (const double mass : {1e-4, -1e-8}) solve(mass, " tolerance=1e-12");
}

TEST_CASE("a tolerance that a zero solution would meet is refused", "[solvers]") {
  const Host host(dims, "", clover);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "tolerance=1e10", host.solver("tolerance=1e10"));
  const Array b = formula_spinor(2, dims);
  Array x(b.size());
  const double one = 1;
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "tolerances holds 1",
                ok(ql_solve_shifts(host.solver("").get(), nullptr, 1, &one, &one, x.data(), b.data())));
}

TEST_CASE("a reproducible solve gives the same bits for any threads, partition and blocking", "[solvers]") {
  const std::string lattice = "reproducible=on backend=" + GENERATE(from_range(backend_names()));
  constexpr Coord small{4, 4, 2, 4};
  const Array b = formula_spinor(2, small);
  const std::string solver = GENERATE("", "precision=16");
  const Array first = Host(small, lattice + " threads=1", clover).solve(solver, b).x;
  CHECK(Host(small, lattice + " threads=3 block_z=1 fuse=on", clover).solve(solver, b).x == first);
  CHECK(Host(small, lattice + " threads=2 partition=1,1,0,0", clover).solve(solver, b).x == first);
}

TEST_CASE("a solve never ends further off than it began", "[solvers]") {
  const Host host(dims, "", "action=wilson mass=-3.5");
  const Array b = formula_spinor(2, dims);
  CHECK(host.solve("max_iterations=1", b).x == Array(b.size()));
  const Array guess = host.solve("method=cg", b).x + 1e-8 * formula_spinor(3, dims);
  const double start = residual(host, QL_M, guess, b);
  const Solution good_enough = host.solve(fmt::format("guess=given tolerance={}", 1.01 * start), b, guess);
  CHECK(good_enough.status == QL_OK);
  CHECK(good_enough.x == guess);
  CHECK(host.solve("guess=given max_iterations=1", b, guess).residual <= 1.0001 * start);
}

TEST_CASE("a solve raises none of the exceptions that a Fortran host may trap", "[solvers]") {
  const Host host(dims, "threads=1", clover);
  for (const char* method : {"method=cg", "method=bicgstab", "precision=16"})
    for (const double scale : {0.0, 1.0}) {
      std::feclearexcept(FE_ALL_EXCEPT);
      host.solve(method, scale * formula_spinor(2, dims));
      CHECK(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) == 0);
    }
}

TEST_CASE("past the critical mass the default soon leaves BiCGStab, and above it never", "[solvers]") {
  const Coord box{4, 4, 4, 8};
  const Array b = formula_spinor(2, box);
  const Host host(serial_lattice(box), box, unit_links(box), "action=wilson mass=-0.3 xi0=2.464 nu=0.95");
  ok(ql_gauge_heatbath(host.gauge.get(), "beta=300 updates=5"));
  CHECK(host.solve("", b).iterations < host.solve("method=cg", b).iterations + 120);
  ok(ql_operator_set(host.op.get(), "mass", 0.02));
  CHECK(host.solve("precision=32", b).x == host.solve("precision=32 method=bicgstab", b).x);
}

}  // namespace solver_test
