#include "arch/backends.hpp"

#include <cmath>
#include <cstring>

#include "arch/buffer.hpp"
#include "arch/cpu_memory.hpp"
#include "arch/qpx/vector4double.hpp"
#include "tests/support/catch.hpp"

using namespace ql;
using namespace ql::kernels;

namespace {

std::array<double, 4> lanes(vector4double v) { return {v[0], v[1], v[2], v[3]}; }

}  // namespace

TEST_CASE("automatic choice takes the first usable back end, and never the emulation", "[arch]") {
  CHECK(choose_backend("auto").name == usable_backends().front());
  CHECK(choose_backend("auto").name != std::string_view("qpx"));
  CHECK(choose_backend("qpx").interleaved);
  REQUIRE_ERROR(QL_UNSUPPORTED, "not in this build", choose_backend("sve"));
}

TEST_CASE("QPX follows its published lane formulas", "[arch]") {
  const vector4double a{{2, 3, 5, 7}};
  const vector4double b{{11, 13, 17, 19}};
  const vector4double c{{100, 200, 300, 400}};
  CHECK(lanes(vec_xmul(a, b)) == std::array<double, 4>{22, 26, 85, 95});
  CHECK(lanes(vec_xmadd(a, b, c)) == std::array<double, 4>{122, 226, 385, 495});
  CHECK(lanes(vec_xxnpmadd(a, b, c)) == std::array<double, 4>{61, 226, 167, 495});
  CHECK(lanes(vec_xxcpnmadd(a, b, c)) == std::array<double, 4>{139, 174, 433, 305});
  CHECK(lanes(vec_perm(a, b, vec_gpci(00145))) == std::array<double, 4>{2, 3, 11, 13});
  // Rounded once: the square of 1 + 2^-30 loses its last term if it is rounded before the addition.
  CHECK(vec_xmadd(vec_splats(1 + 0x1p-30), vec_splats(1 + 0x1p-30), vec_splats(-1))[0] == 0x1p-29 + 0x1p-60);
}

TEST_CASE("QPX loads count in bytes, and round their address down", "[arch]") {
  alignas(32) const std::array<double, 8> doubles{0, 1, 2, 3, 4, 5, 6, 7};
  CHECK(lanes(vec_ld(40, doubles.data())) == std::array<double, 4>{4, 5, 6, 7});
  CHECK(lanes(vec_ld2(24, doubles.data())) == std::array<double, 4>{2, 3, 2, 3});
}

TEST_CASE("host memory is aligned and whole at every size, and an impossible size is an error", "[arch]") {
  const std::size_t bytes = GENERATE(1, 1000, 262143, 262144, 2097152, 5000001);
  for (int stagger = 0; stagger < 17; ++stagger) {
    const Buffer buffer(arch::cpu_memory, bytes);
    REQUIRE(reinterpret_cast<std::uintptr_t>(buffer.data()) % 128 == 0);
    std::memset(buffer.data(), 1, bytes);
  }
  REQUIRE_ERROR(QL_OUT_OF_MEMORY, "cannot allocate", Buffer(arch::cpu_memory, std::size_t{1} << 60));
}
