#include "arch/spare_memory.hpp"

#include "arch/cpu_memory.hpp"
#include "lattice/blas/fused_blas.hpp"
#include "lattice/field/random.hpp"
#include "tests/support/catch.hpp"

using namespace ql;

namespace spare_memory_test {
namespace {

constexpr std::size_t megabyte = 1 << 20;
std::size_t held = 0;

/// The CPU's memory, with a count of the bytes that are held.
const abi::Memory counted = [] {
  abi::Memory memory = arch::cpu_memory;
  memory.allocate = [](std::size_t bytes) {
    held += bytes;
    return arch::cpu_memory.allocate(bytes);
  };
  memory.release = [](void* data, std::size_t bytes) {
    held -= bytes;
    arch::cpu_memory.release(data, bytes);
  };
  return memory;
}();

}  // namespace

TEST_CASE("spare memory is reused, is bounded, and gives way to new blocks", "[arch]") {
  auto spare = std::make_shared<SpareMemory>(megabyte / 4, 3 * megabyte);
  const auto take = [&](std::size_t megabytes, int placement = 0) {
    return spare->take(megabytes * megabyte, placement, [&] {
      spare->make_room(megabytes * megabyte);
      return Buffer(counted, megabytes * megabyte);
    });
  };
  {
    const std::array blocks{take(1), take(2)};
  }
  CHECK(held == 3 * megabyte);
  take(1);
  CHECK(held == 3 * megabyte);
  // The block of two megabytes is now the older one, and makes room.
  take(1, 1);
  CHECK(held == 2 * megabyte);
  {
    const std::array blocks{take(2), take(2), take(4)};
  }
  CHECK(held == 2 * megabyte);

  const SpareMemory::Block survivor = take(1);
  spare.reset();
  CHECK(held == megabyte);
}

TEST_CASE("a field in the memory of a freed one starts at zero", "[arch]") {
  Lattice lattice({8, 8, 8, 8});
  const std::byte* address = nullptr;
  {
    const Field first(lattice, {});
    fill_gaussian(first, 1);
    address = first.data();
  }
  const Field second(lattice, {});
  CHECK(second.data() == address);
  CHECK(norm2(second)[0] == 0);
}

}  // namespace spare_memory_test
