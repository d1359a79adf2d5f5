// What is particular to a back end with memory of its own. The tests of every operator hold for it too.
#include <algorithm>

#include "kernels/abi/staggered.hpp"
#include "tests/support/all_kernels.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace device_test {
namespace {

constexpr Coord dims{4, 4, 2, 6};
constexpr const char* clover = "action=clover kappa=0.12 csw=1.2";

bool has_gpu() { return std::ranges::count(usable_backends(), "cuda") > 0; }

}  // namespace

TEST_CASE("the check against scalar passes a sound back end, and names the action that is wrong", "[arch]") {
  LatticeSettings settings;
  abi::Backend backend = choose_backend("auto");
  settings.backend = &backend;
  check_all_kernels({2, 2, 2, 2}, settings);
  abi::StaggeredKernels kernels = *backend.staggered;
  kernels.dslash[index_of(Precision::f32)] = [](const abi::StaggeredDslash& dslash, abi::Range steps) {
    abi::StaggeredDslash wrong = dslash;
    wrong.stencil.terms[1].weight *= 1.01;
    choose_backend("auto").staggered->dslash[index_of(Precision::f32)](wrong, steps);
  };
  backend.staggered = &kernels;
  REQUIRE_ERROR(QL_INTERNAL_ERROR, "in 32 bits, with action=staggered",
                check_all_kernels({2, 2, 2, 2}, settings));
}

TEST_CASE("cuda is never chosen unasked, and without a GPU is an error that says what is usable",
          "[arch][gpu]") {
  CHECK(choose_backend("auto").memory->device == nullptr);
  if (!has_gpu()) REQUIRE_ERROR(QL_UNSUPPORTED, "usable here", serial_lattice(dims, "backend=cuda"));
}

TEST_CASE("a GPU names what it has no kernels or no room for, and goes on working", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const Host host(dims, "backend=cuda", clover);
  const Array b = formula_spinor(2, dims);
  REQUIRE_ERROR(QL_UNSUPPORTED, "backend=cuda has no kernels for method=multigrid",
                host.solve("method=multigrid", b));
  double value = 0;
  REQUIRE_ERROR(QL_UNSUPPORTED, "no kernels for forces",
                ok(ql_site_log_det(host.op.get(), QL_SITE_EE, nullptr, &value, nullptr)));
  const Host deep({8, 8, 8, 8}, "backend=cuda", "action=mobius mass=0.1 m5=1.8 b=1 c=0 ls=1024");
  REQUIRE_ERROR(QL_OUT_OF_MEMORY, "out of device memory", deep.field("count=4096"));
  CHECK(distance(host.apply(QL_M, host.solve("tolerance=1e-12", b).x), b) < 1e-12);
}

TEST_CASE("a GPU's solves agree with the CPU's, and give the same bits each time", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const auto [action, site_size] = GENERATE(std::pair{"action=clover kappa=0.08 csw=1.2", 12},
                                            std::pair{"action=mobius mass=0.7 m5=0.5 b=1.5 c=0.5 ls=2", 24},
                                            std::pair{"action=staggered mass=1 c3=0.1", 3});
  const std::string solver = std::string("tolerance=1e-9 ") + GENERATE("precision=16", "method=block-cg");
  CAPTURE(action, solver);
  const Array b = formula(2, 2 * volume(dims) * site_size);
  const Host host(dims, "backend=cuda", action);
  const Array x = host.solve(solver, b, {}, 2).x;
  CHECK(distance(Host(dims, "backend=scalar", action).apply(QL_M, x, 2), b) < 1e-9);
  CHECK(host.solve(solver, b, {}, 2).x == x);
}

TEST_CASE("a GPU finds low modes and physical quarks, with bits that need not depend on the halos",
          "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  constexpr Coord box{4, 2, 2, 4};
  const Array b = formula_spinor(2, box);
  const auto solve = [&](const char* action, const char* solver) {
    CAPTURE(action);
    Solution solution = Host(box, "backend=cuda reproducible=on", action).solve(solver, b);
    CHECK(Host(box, "backend=cuda reproducible=on partition=0,0,0,1", action).solve(solver, b).x == solution.x);
    return solution;
  };
  const Solution deflated = solve(clover, "deflate=1 tolerance=1e-4");
  CHECK(std::abs(distance(Host(box, "backend=scalar", clover).apply(QL_M, deflated.x), b) / deflated.residual -
                 1) < 1e-8);
  const char* const mobius = "action=mobius mass=0.7 m5=0.5 b=1.5 c=0.5 ls=2";
  CHECK(distance(solve(mobius, "system=physical").x,
                 Host(box, "backend=scalar", mobius).solve("system=physical", b).x) < 1e-8);
}

TEST_CASE("a GPU goes through more sites than it has groups of threads or scratch for", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  constexpr Coord box{4, 4, 4, 6};
  constexpr int count = 700;
  const std::string action = "action=mobius mass=0.7 m5=0.5 b=1.5 c=0.5 ls=2";
  const Array psi = formula(2, count * volume(box) / 2 * 24);
  const Host host(box, "backend=cuda", action);
  const Host cpu(box, "backend=auto", action);
  CHECK(distance(host.apply_resident(QL_SCHUR, psi, Sites::odd, Sites::odd, 32, count),
                 cpu.apply(QL_SCHUR, psi, count)) < 1e-6);
}

}  // namespace device_test
