// What is particular to a back end with memory of its own. The tests of every operator hold for it too.
#include <algorithm>

#include "kernels/abi/staggered.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "tests/support/all_kernels.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace device_test {
namespace {

constexpr Coord dims{4, 4, 2, 6};
constexpr const char* clover = "action=clover kappa=0.12 csw=1.2";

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

TEST_CASE("a GPU is never chosen unasked, and one that is missing is an error that says what is usable",
          "[arch][gpu]") {
  CHECK(choose_backend("auto").memory->device == nullptr);
  for (const std::string_view name : gpu_backend_names)
    if (std::ranges::count(usable_backends(), name) == 0)
      REQUIRE_ERROR(QL_UNSUPPORTED, "usable here", serial_lattice(dims, fmt::format("backend={}", name)));
}

TEST_CASE("a GPU refuses a field that no memory holds, and goes on working", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const Host host(dims, on_gpu(), clover);
  const Array b = formula_spinor(2, dims);
  const Host deep({8, 8, 8, 8}, on_gpu(), "action=mobius mass=0.1 m5=1.8 b=1 c=0 ls=1024");
  REQUIRE_ERROR(QL_OUT_OF_MEMORY, "that the GPU cannot hold", deep.field("count=4096"));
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
  const Host host(dims, on_gpu(), action);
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
    Solution solution = Host(box, on_gpu() + " reproducible=on", action).solve(solver, b);
    CHECK(Host(box, on_gpu() + " reproducible=on partition=0,0,0,1", action).solve(solver, b).x == solution.x);
    return solution;
  };
  const Solution deflated = solve(clover, "deflate=1 tolerance=1e-4");
  CHECK(std::abs(distance(Host(box, "backend=scalar", clover).apply(QL_M, deflated.x), b) / deflated.residual -
                 1) < 1e-8);
  const char* const mobius = "action=mobius mass=0.7 m5=0.5 b=1.5 c=0.5 ls=2";
  CHECK(distance(solve(mobius, "system=physical").x,
                 Host(box, "backend=scalar", mobius).solve("system=physical", b).x) < 1e-8);
}

TEST_CASE("multigrid on a GPU takes as many iterations as on the CPU", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const auto [action, ls, more] = GENERATE(table<std::string, int, std::string>(
      {{clover, 1, "mg_block=2,2,2,2 mg_levels=3 mg_steps=2 precision=16"},
       {clover, 1, "mg_block=2,2,2,2 mg_smoother=sap"},
       {"action=mobius mass=0.7 m5=0.5 b=1.5 c=0.5 ls=2", 2, "mg_block=4,4,2,2"}}));
  CAPTURE(action);
  constexpr Coord box{4, 4, 2, 4};
  const std::string options = "method=multigrid mg_vectors=2 mg_rounds=1 tolerance=1e-7 " + more;
  const Array b = formula_spinor(2, box, ls);
  const Host cpu(box, "", action);
  const Solution found = Host(box, on_gpu() + " partition=0,0,0,1", action).solve(options, b);
  CHECK(distance(cpu.apply(QL_M, found.x), b) <= 1e-7);
  CHECK(std::abs(found.iterations - cpu.solve(options, b).iterations) <= 1);
}

TEST_CASE("SAP on a GPU takes about as many iterations as on the CPU", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  // A lane's cell then has several blocks of each colour. Their shapes depend on the lanes.
  constexpr Coord box{4, 4, 4, 18};
  const char* const options = "method=sap sap_block=2,2,2,2 sap_cycles=2 tolerance=1e-6";
  const Array b = formula_spinor(2, box);
  const Host cpu(box, "", clover);
  const Solution found = Host(box, on_gpu(), clover).solve(options, b);
  CHECK(distance(cpu.apply(QL_M, found.x), b) <= 1e-6);
  CHECK(std::abs(found.iterations - cpu.solve(options, b).iterations) <= 2);
}

TEST_CASE("a trajectory on a GPU is that of the CPU", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const auto links_after = [](const std::string& backend) {
    SmallRun small(backend);
    small.run();
    CHECK(distance(plain_numbers(small.action.links()), plain_numbers(small.start.links())) > 1e-2);
    return plain_numbers(small.action.links());
  };
  CHECK(distance(links_after(on_gpu()), links_after("")) < 1e-11);
}

TEST_CASE("the flow on a GPU is that of the CPU", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const auto flowed = [](const std::string& backend) {
    const Host host(dims, backend, clover);
    ok(ql_gauge_flow(host.gauge.get(), host.gauge.get(), "flow_time=0.04"));
    return host.links();
  };
  CHECK(distance(flowed(on_gpu()), flowed("")) < 1e-13);
}

TEST_CASE("a GPU takes more slices in s than its shared memory holds", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  // The largest case has more rows than the scratch memory.
  const auto [ls, box] = GENERATE(table<int, Coord>({{6, dims}, {18, dims}, {1024, {4, 4, 2, 26}}}));
  CAPTURE(ls);
  const std::string action = fmt::format("action=mobius mass=0.7 m5=0.5 b=1.5 c=0.5 ls={}", ls);
  const Array psi = formula(2, volume(box) / 2 * abi::spinor_size * ls);
  CHECK(distance(Host(box, on_gpu(), action).apply(QL_SCHUR, psi),
                 Host(box, "backend=auto", action).apply(QL_SCHUR, psi)) < 1e-13);
}

TEST_CASE("a GPU takes hundreds of domain-wall sources in one field", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  constexpr Coord box{4, 4, 4, 6};
  constexpr int count = 700;
  const std::string action = "action=mobius mass=0.7 m5=0.5 b=1.5 c=0.5 ls=2";
  const Array psi = formula(2, count * volume(box) / 2 * 24);
  const Host host(box, on_gpu(), action);
  const Host cpu(box, "backend=auto", action);
  CHECK(distance(host.apply_resident(QL_SCHUR, psi, Sites::odd, Sites::odd, 32, count),
                 cpu.apply(QL_SCHUR, psi, count)) < 1e-6);
}

TEST_CASE("a GPU adds up more terms than one block of threads can join", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  Lattice lattice({4, 4, 4, 6}, lattice_with(on_gpu()));
  const Field x(lattice, {.components = abi::colours, .ls = 1000});
  const Array numbers = formula(1, static_cast<std::int64_t>(plain_size(x)));
  import_plain(x, numbers.data());
  long double sum = 0;
  for (const Complex number : numbers) sum += std::norm(number);
  for (int time = 0; time < 2; ++time) CHECK(std::abs(norm2(x)[0] / sum - 1) < 1e-14);
}

}  // namespace device_test
