#include <cfenv>

#include "tests/support/catch.hpp"
#include "tests/support/kept_solver.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;
using namespace ql::test;

namespace multigrid_test {
namespace {

constexpr Coord dims{4, 4, 4, 8};
constexpr const char* clover = "action=clover kappa=0.135 csw=1.5";
constexpr const char* mobius = "action=mobius ls=4 m5=1.8 b=1.5 c=0.5 mass=0.01";

/// On links with low modes.
Host thermal_host(const std::string& action, const std::string& lattice = "") {
  static const Array links = [] {
    const Host host(dims, "", clover);
    ok(ql_gauge_heatbath(host.gauge.get(), "beta=5.7 updates=10"));
    return host.links();
  }();
  return {serial_lattice(dims, lattice), dims, links, action};
}

Array sources(int ls, int count = 1) { return formula_spinor(2, dims, ls * count); }

}  // namespace

TEST_CASE("multigrid needs no other option, and agrees with CG in a fraction of its iterations", "[solvers]") {
  const auto [action, ls] =
      GENERATE(table<std::string, int>({{clover, 1}, {"action=wilson mass=-0.8 mu=0.02", 1}, {mobius, 4}}));
  CAPTURE(action);
  const Host host = thermal_host(action);
  const Array b = joined({sources(ls, 2), 0.0 * sources(ls)});
  const Solution cg = host.solve("method=cg", b, {}, 3);
  KeptSolver solver(host, "method=multigrid");
  std::feclearexcept(FE_ALL_EXCEPT);
  const Array x = solver.solve(b, 3);
  CHECK(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) == 0);
  CHECK(distance(host.apply(QL_M, x, 3), b) <= 1e-10);
  CHECK(distance(x, cg.x) < 1e-8);
  CHECK(length(column(x, 2, 3)) == 0);
  CHECK(5 * solver["iterations"] < cg.iterations);
  CHECK(solver.logged("mg_block=4x4x4x4"));
  CHECK(solver.logged("the spectrum ends below") == (ls > 1));
  CHECK(solver.logged("vector 1 of"));

  // The smoother alone would also converge.
  CHECK(1.3 * solver["iterations"] < host.solve("method=multigrid mg_vectors=1", b, {}, 3).iterations);
  CHECK(solver.solve(b, 3) == x);
  CHECK_FALSE(solver.logged("multigrid"));
}

TEST_CASE("three and four levels precondition as well as two, also after a change of mass", "[solvers]") {
  const Host host = thermal_host(clover);
  const Array b = sources(1, 2);
  const std::string common = "method=multigrid mg_vectors=6 mg_block=1,1,2,2 ";
  KeptSolver two(host, common);
  KeptSolver more(host, common + GENERATE("mg_levels=3", "mg_levels=4"));
  for (const double mu : {0.0, 0.02}) {
    ok(ql_operator_set(host.op.get(), "kappa", 0.135 - 0.1 * mu));
    ok(ql_operator_set(host.op.get(), "mu", mu));
    two.solve(b, 2);
    CHECK(distance(host.apply(QL_M, more.solve(b, 2), 2), b) <= 1e-10);
    CHECK(more["iterations"] <= two["iterations"] + 1);
  }
  CHECK_FALSE(more.logged("of the coarse operator"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "a rank has 1x1x1x1 sites on level 4",
                host.solve(common + "mg_levels=5", b, {}, 2));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "has a normal matrix here",
                host.solve("method=multigrid mg_levels=4 system=normal mg_setup=chebyshev", b, {}, 2));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "mg_levels=3 needs mg_coarse=cg",
                host.solve("method=multigrid mg_levels=3 system=normal mg_coarse=dense", b, {}, 2));
}

TEST_CASE("every set-up, smoother, coarse solver and outer method solves a domain wall", "[solvers]") {
  const Host host = thermal_host(mobius);
  const Array b = joined({sources(4, 3), sources(4)});
  const std::string few = "method=multigrid mg_vectors=8 mg_block=2,2,4,4 ";
  const double usual = host.solve(few, b, {}, 4).iterations;
  for (const char* options :
       {"mg_setup=rational mg_smoother=cg mg_coarse=cg mg_coarse_modes=4", "mg_setup=lanczos precision=16",
        "mg_outer=flexible-cg", "mg_coarse=chebyshev mg_coarse_modes=8", "mg_levels=3"}) {
    CAPTURE(options);
    const Solution solution = host.solve(few + options, b, {}, 4);
    CHECK(distance(host.apply(QL_M, solution.x, 4), b) <= 1e-10);
    CHECK(solution.iterations < 1.5 * usual);
  }
}

TEST_CASE("multigrid solves every system, with either parity, form and dagger", "[solvers]") {
  const auto [action, ls] =
      GENERATE(table<std::string, int>({{std::string(clover) + " mu=0.05", 1}, {mobius, 4}}));
  struct Case {
    const char *dirac, *solver;
    int part;
  };
  double usual = 0;
  for (const Case& one :
       {Case{"", "", QL_M}, Case{"parity=even", "dagger=on precision=16", QL_M + QL_DAGGER},
        Case{"schur=symmetric", "system=schur", QL_SCHUR},
        Case{"schur=symmetric", "system=schur dagger=on", QL_SCHUR + QL_DAGGER},
        Case{"", "system=schur-normal", QL_SCHUR_NORMAL}, Case{"", "system=normal", QL_NORMAL}}) {
    CAPTURE(action, one.dirac, one.solver);
    const Host host = thermal_host(action + " " + one.dirac);
    const Array b =
        host.local(sources(ls), one.part <= QL_DAGGER || one.part == QL_NORMAL ? Sites::all : Sites::odd);
    const Solution solution =
        host.solve(std::string("method=multigrid mg_vectors=8 mg_block=2,2,4,4 ") + one.solver, b);
    CHECK(distance(host.apply(one.part, solution.x), b) <= 1e-10);
    if (usual == 0) usual = solution.iterations;
    // Wilson-type quarks take two solves for a normal system.
    if (one.part < QL_NORMAL) CHECK(solution.iterations < 2 * usual);
    if (ls == 1) CHECK(solution.iterations < 3 * usual);
  }
}

TEST_CASE("the levels follow from the size, and all smoothers serve M and its adjoint", "[solvers]") {
  const Host host = thermal_host(clover);
  const Array b = sources(1);
  const std::string common = "method=multigrid mg_vectors=3 mg_block=1,1,1,2 ";
  KeptSolver usual(host, common);
  usual.solve(b);
  CHECK(usual.logged("mg_smoother=gauss-seidel"));
  CHECK(usual.logged("mg_levels=2"));
  const Host larger({4, 4, 8, 8}, "", clover);
  KeptSolver for_larger(larger, common + "mg_rounds=0");
  ok(ql_solver_setup(for_larger.get()));
  CHECK(for_larger.logged("mg_levels=3"));
  const Host rough = thermal_host("action=wilson kappa=0.17 mu=0.5");
  KeptSolver for_rough_links(rough, "method=multigrid mg_vectors=2");
  for_rough_links.solve(b);
  CHECK(for_rough_links.logged("mg_smoother=mr"));
  for (const auto& [options, part] : {std::pair("mg_smoother=mr", +QL_M),
                                      {"mg_smoother=mr mg_levels=3 dagger=on", QL_M + QL_DAGGER},
                                      {"mg_smoother=sap", +QL_M},
                                      {"mg_smoother=sap precision=16 dagger=on", QL_M + QL_DAGGER},
                                      {"precision=16 mg_levels=3 dagger=on", QL_M + QL_DAGGER}}) {
    CAPTURE(options);
    const Solution solution = host.solve(common + options, b);
    CHECK(distance(host.apply(part, solution.x), b) <= 1e-10);
    CHECK(solution.iterations < 1.5 * usual["iterations"]);
  }
}

TEST_CASE("multigrid finishes the lightest shifts wherever they amount to a twisted mass", "[solvers]") {
  const auto [dirac, options, part, serves] = GENERATE(table<std::string, std::string, int, bool>(
      {{"mu=0.01", "system=normal", QL_NORMAL, true},
       {"", "system=schur-normal", QL_SCHUR_NORMAL, true},
       {"parity=even mu_even=-0.01", "system=schur-normal", QL_SCHUR_NORMAL, true},
       {"mu=0.01", "system=schur-normal", QL_SCHUR_NORMAL, false},
       {"schur=symmetric", "system=schur-normal", QL_SCHUR_NORMAL, false},
       {"mu_odd=0.01", "system=normal", QL_NORMAL, false}}));
  CAPTURE(dirac, options);
  const Host host = thermal_host("action=clover kappa=0.145 csw=1.5 " + dirac);
  const Array b = host.local(sources(1), part == QL_NORMAL ? Sites::all : Sites::odd);
  const Array before = host.apply(part, b);
  KeptSolver solver(host, "method=multigrid mg_vectors=12 mg_block=2,2,2,4 " + options);
  const std::vector shifts{0.3, 1e-4, 5.0};
  const Array x = solver.solve_shifts(b, shifts);
  CHECK(solver.logged("multigrid for the lightest 1 of 3 shifts") == serves);
  CHECK_FALSE(solver.logged("without multigrid"));
  for (int i = 0; i < 3; ++i)
    CHECK(distance(host.apply(part, column(x, i, 3)) + shifts[i] * column(x, i, 3), b) <= 1e-10);
  CHECK(host.apply(part, b) == before);
  KeptSolver krylov(host, options);
  krylov.solve_shifts(b, shifts);
  CHECK((2 * solver["iterations"] < krylov["iterations"]) == serves);
}

TEST_CASE("where multigrid stalls, a Krylov method finishes the solve", "[solvers]") {
  const auto [action, unit, falls_back] =
      GENERATE(table<std::string, bool, bool>({{"action=wilson mass=-1.3", false, false},
                                               {"action=wilson mass=-2.5", false, true},
                                               {"action=wilson mass=1e-5 boundary=1,1,1,1", true, false},
                                               {"action=wilson mass=0.01 nu=0", false, false}}));
  CAPTURE(action);
  const Host host = unit ? Host(serial_lattice(dims), dims, unit_links(dims), action) : thermal_host(action);
  const Array b = sources(1);
  KeptSolver solver(host, "method=multigrid mg_vectors=8 mg_block=2,2,2,4");
  CHECK(distance(host.apply(QL_M, solver.solve(b)), b) <= 1e-10);
  if (falls_back) CHECK(solver.logged("going on without multigrid"));
}

TEST_CASE("a set-up does not overflow where the hopping term far outweighs the diagonal", "[solvers]") {
  const Host host = thermal_host("action=wilson kappa=3");
  std::feclearexcept(FE_ALL_EXCEPT);
  CHECK(ql_solver_setup(host.solver("method=multigrid mg_vectors=4 mg_block=2,2,4,4").get()) == QL_OK);
  CHECK(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) == 0);
}

TEST_CASE("a set-up outlives a new mass, is refreshed for nearby links, and is made again for others",
          "[solvers]") {
  const auto [action, ls, key, value] = GENERATE(
      table<std::string, int, const char*, double>({{clover, 1, "kappa", 0.137}, {mobius, 4, "mass", 0.02}}));
  CAPTURE(action);
  const Host host = thermal_host(action);
  const Array b = sources(ls);
  const std::string options = "method=multigrid mg_vectors=12 mg_block=2,2,4,4";
  KeptSolver solver(host, options);
  ok(ql_solver_setup(solver.get()));
  CHECK(solver["setup_seconds"] > 0);
  const auto check_solve = [&](bool sets_up, bool refreshes, bool coarsens) {
    CHECK(distance(host.apply(QL_M, solver.solve(b)), b) <= 1e-10);
    CHECK(std::tuple(solver.logged("setting up"), solver.logged("refreshing"),
                     solver.logged("coarse operator")) == std::tuple(sets_up, refreshes, coarsens));
    const double iterations = solver["iterations"];
    CHECK(iterations < 1.25 * host.solve(options, b).iterations);
  };

  ok(ql_operator_set(host.op.get(), key, value));
  ok(ql_gauge_import(host.gauge.get(), nullptr, host.links().data()));
  check_solve(false, false, ls > 1);
  ok(ql_operator_set(host.op.get(), "twist_x", 0.01));
  check_solve(false, false, true);
  ok(ql_gauge_smear(host.gauge.get(), host.gauge.get(), "stout_steps=1 rho=0.002"));
  check_solve(false, true, true);
  ok(ql_gauge_import(host.gauge.get(), nullptr, formula_links(dims).data()));
  check_solve(true, false, true);
}

TEST_CASE("a solver with new options keeps its set-up, and one that refuses them keeps the old options",
          "[solvers]") {
  const Host host = thermal_host(clover);
  const Array b = sources(1);
  KeptSolver solver(host, "method=multigrid tolerance=1e-3");
  solver.solve(b);
  ok(ql_solver_configure(solver.get(), "method=multigrid system=normal"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "sytem", ok(ql_solver_configure(solver.get(), "system=full sytem=full")));
  CHECK(distance(host.apply(QL_NORMAL, solver.solve(b)), b) <= 1e-10);
  CHECK_FALSE(solver.logged("setting up"));
}

TEST_CASE("a large twisted mass costs multigrid no iterations", "[solvers]") {
  const auto iterations = [](const std::string& twist) {
    return thermal_host(clover + twist)
        .solve("method=multigrid mg_vectors=12 mg_block=2,2,2,2", sources(1))
        .iterations;
  };
  CHECK(iterations(" mu=0.05") <= iterations(""));
}

TEST_CASE("a saved set-up serves another back end, block and mass, and no other links", "[solvers]") {
  const TemporaryFile file("");
  const Array b = sources(1);
  const Host writer = thermal_host(clover);
  KeptSolver first(writer, "method=multigrid mg_vectors=6 mg_block=2,2,4,4");
  ok(ql_solver_write_setup(first.get(), file.path()));
  first.solve(b);
  const std::string bytes = contents_of(file.path());
  CHECK(bytes.starts_with("quarkline-multigrid 1\nlattice=4x4x4x8\nmatrix=odd-asymmetric\nnumbers=12\nlinks="));
  CHECK(std::ssize(bytes) == 256 + 6 * (volume(dims) / 2 * 96 + 8));

  const Host host = thermal_host(clover, "threads=3 backend=" + cpu_backend_names()[1]);
  KeptSolver same(host, "method=multigrid mg_block=2,2,4,4");
  ok(ql_solver_read_setup(same.get(), file.path()));
  CHECK_FALSE(same.logged("setting up"));
  const Array x = same.solve(b);
  CHECK_FALSE(same.logged("multigrid"));
  CHECK(std::abs(same["iterations"] - first["iterations"]) <= 1);

  const auto read = [&](const std::string& contents) {
    ok(ql_solver_read_setup(same.get(), TemporaryFile(contents).path()));
  };
  const auto with = [&](std::size_t place, char byte) { return std::string(bytes).replace(place, 1, 1, byte); };
  REQUIRE_ERROR(QL_BAD_FILE, "not a multigrid set-up", read(""));
  REQUIRE_ERROR(QL_BAD_FILE, "has version 2, but this release reads up to 1", read(with(20, '2')));
  REQUIRE_ERROR(QL_BAD_FILE, "the header is corrupt", read(with(23, '\0')));
  REQUIRE_ERROR(QL_BAD_FILE, "its header implies", read(bytes.substr(0, bytes.size() - 1)));
  REQUIRE_ERROR(QL_BAD_FILE, "checksum mismatch in vector 5",
                read(with(bytes.size() - 99, static_cast<char>(~bytes[bytes.size() - 99]))));
  REQUIRE_ERROR(QL_MISMATCH, "the lattice 4x4x4x6, not 4x4x4x8", read(with(36, '6')));
  CHECK(same.solve(b) == x);

  const auto read_with = [&](const std::string& options) {
    ok(ql_solver_read_setup(writer.solver(options).get(), file.path()));
  };
  REQUIRE_ERROR(QL_MISMATCH, "not odd-asymmetric-dagger", read_with("method=multigrid dagger=on"));
  REQUIRE_ERROR(QL_MISMATCH, "has 6 vectors, but mg_vectors is 8", read_with("method=multigrid mg_vectors=8"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "only method=multigrid", read_with(""));
  ok(ql_operator_set(writer.op.get(), "kappa", 0.13));
  read_with("method=multigrid");
  Array links = writer.links();
  links.back() *= 1 + 1e-6;
  ok(ql_gauge_import(writer.gauge.get(), nullptr, links.data()));
  REQUIRE_ERROR(QL_MISMATCH, "other links", read_with("method=multigrid"));
}

TEST_CASE("a saved set-up of an adjoint or of a normal matrix is read as what it is", "[solvers]") {
  const auto [written, read, name] = GENERATE(table<std::string, std::string, std::string>(
      {{"dagger=on", "dagger=on", "odd-asymmetric-dagger"},
       {"system=normal", "system=normal", "odd-asymmetric"},
       {"system=schur-normal mg_setup=chebyshev", "system=schur-normal", "odd-asymmetric-normal"}}));
  CAPTURE(written);
  const TemporaryFile file("");
  const Host host = thermal_host(clover);
  const Array b = host.local(sources(1), name.ends_with("normal") ? Sites::odd : Sites::all);
  const std::string common = "method=multigrid mg_vectors=6 mg_block=2,2,4,4 ";
  KeptSolver first(host, common + written);
  ok(ql_solver_write_setup(first.get(), file.path()));
  first.solve(b);
  CHECK(contents_of(file.path()).find(fmt::format("matrix={}\n", name)) != std::string::npos);
  KeptSolver second(host, common + read);
  ok(ql_solver_read_setup(second.get(), file.path()));
  second.solve(b);
  CHECK_FALSE(second.logged("multigrid"));
  CHECK(std::abs(second["iterations"] - first["iterations"]) <= 1);
}

TEST_CASE("multigrid refuses what it cannot do, and says why", "[solvers]") {
  const auto set_up = [](const std::string& action, const std::string& options,
                         const std::string& lattice = "") {
    ok(ql_solver_setup(Host(dims, lattice, action).solver("method=multigrid " + options).get()));
  };
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "3 does not divide the 4 sites that a rank has in z",
                set_up(clover, "mg_block=4,4,3,4"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "past the next block of 2 in t", set_up(mobius, "mg_block=2,2,2,2"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "has room for 6 vectors", set_up(clover, "mg_block=2,2,1,1 mg_vectors=7"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "mg_coarse=dense needs a normal matrix",
                set_up(clover, "mg_coarse=dense"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "the choices are chebyshev, cg", set_up(mobius, "mg_smoother=mr"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "mg_steps does nothing without", set_up(clover, "method=cg mg_steps=2"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "32 or 16 bits", set_up(clover, "precision=64"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "deflated with method=cg", set_up(clover, "deflate=4"));
  REQUIRE_ERROR(QL_UNSUPPORTED, "wilson, clover, doublet and mobius", set_up("action=staggered mass=0.1", ""));
  REQUIRE_ERROR(QL_UNSUPPORTED, "reproducible=on", set_up(clover, "", "reproducible=on"));
}

TEST_CASE("multigrid works on the smallest lattice, on unit links, and without hops", "[solvers]") {
  constexpr Coord tiny{2, 2, 2, 2};
  const auto [action, ls] = GENERATE(
      table<std::string, int>({{"action=wilson mass=0.1", 1}, {"action=wilson kappa=0", 1}, {mobius, 4}}));
  CAPTURE(action);
  const Host host(serial_lattice(tiny), tiny, unit_links(tiny), action);
  const Array b = formula_spinor(2, tiny, ls);
  CHECK(distance(host.apply(QL_M, host.solve("method=multigrid", b).x), b) <= 1e-10);
}

}  // namespace multigrid_test
