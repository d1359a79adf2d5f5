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
