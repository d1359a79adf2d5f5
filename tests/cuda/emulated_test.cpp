// What only an emulated GPU can show. Each case needs a process of its own.
#include <cuda_runtime.h>

#include "arch/backends.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

TEST_CASE("a rank takes the GPU of its place on the node, and shares its memory", "[.][gpu_choice]") {
  const abi::Device& device = *choose_backend("cuda").memory->device;
  CHECK(device.open(3, 4).memory == std::size_t{1} << 29);
  CHECK(gpu::current_device() == 1);
}

TEST_CASE("after a GPU has failed no result is returned, and the CPU still works", "[.][gpu_failure]") {
  constexpr Coord dims{2, 2, 2, 4};
  const Array b = formula_spinor(2, dims);
  const Host host(dims, "backend=cuda", "action=wilson kappa=0.1");
  gpu::break_down();
  REQUIRE_ERROR(QL_INTERNAL_ERROR, "GPU 0 has failed: an emulated kernel", host.apply(QL_M, b));
  REQUIRE_ERROR(QL_INTERNAL_ERROR, "has failed", host.solve("", b));
  CHECK(Host(dims, "backend=auto", "action=wilson kappa=0.1").solve("", b).status == QL_OK);
}

TEST_CASE("an iteration asks no more of the GPU than it is known to need", "[.][gpu_counts]") {
  // The counts are launches, memsets, waits, allocations, uploads, downloads and copied bytes.
  const auto [lattice, options, most] = GENERATE(table<std::string, std::string, gpu::Counts>(
      {{"", "method=cg", {8, 0, 1, 0, 0, 0, 0}},
       {"", "method=bicgstab", {9, 0, 1, 0, 0, 0, 0}},
       {"partition=0,0,0,1", "method=cg", {16, 0, 1, 0, 0, 0, 0}},
       {"",
        "method=multigrid mg_vectors=2 mg_rounds=1 mg_block=4,4,2,2 mg_steps=2 mg_coarse_tolerance=0.9",
        {34, 3, 7, 0, 1, 1, 512}}}));
  CAPTURE(lattice, options);
  constexpr Coord dims{4, 4, 2, 4};
  const Array b = formula_spinor(2, dims);
  Array x = b;
  const Host host(dims, "backend=cuda " + lattice, "action=clover kappa=0.13 csw=1");
  const auto solver = host.solver("precision=32 " + options);
  const auto counts_of = [&](int iterations) {
    ok(ql_solver_set(solver.get(), "max_iterations", iterations));
    gpu::counts() = {};
    CHECK(ql_solve(solver.get(), nullptr, 1, x.data(), b.data()) == QL_NOT_CONVERGED);
    return gpu::counts();
  };
  counts_of(3);
  const gpu::Counts shorter = counts_of(2);
  const gpu::Counts longer = counts_of(3);
  CHECK(longer.launches > shorter.launches);
  for (const auto count :
       {&gpu::Counts::launches, &gpu::Counts::memsets, &gpu::Counts::waits, &gpu::Counts::allocations,
        &gpu::Counts::uploads, &gpu::Counts::downloads, &gpu::Counts::copied_bytes})
    CHECK(longer.*count - shorter.*count <= most.*count);
}
