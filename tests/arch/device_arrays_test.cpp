// An application's arrays and a GPU: those in its memory, and those that cross the link in pieces.
#include <numeric>

#include "lattice/layout/application_spinors.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace device_arrays_test {
namespace {

constexpr Coord dims{4, 4, 2, 6};

/// A copy of an array in the GPU's memory, as an application would make it.
struct OnGpu {
  explicit OnGpu(const Array& numbers) : buffer(memory(), numbers) {}

  static const abi::Memory& memory() { return *choose_backend(gpu_name()).memory; }
  void* data() const { return buffer.data(); }
  Array numbers() const {
    Array copy(buffer.bytes() / sizeof(Complex));
    memory().copy(copy.data(), data(), buffer.bytes());
    return copy;
  }

  Buffer buffer;
};

Handle<ql_layout> layout_with(const Host& host, const char* options) {
  return make(ql_layout_create, ql_layout_destroy, host.lattice.get(), options);
}

}  // namespace

TEST_CASE("arrays on a GPU give the results of those on the CPU, in any layout", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const Host host(dims, on_gpu(), "action=clover kappa=0.1 csw=1.2");
  const char* const options =
      GENERATE("", "basis=ukqcd spread=0,0,0,0.5 site_order=odd-first", "site_order=table");
  CAPTURE(options);
  const auto layout = layout_with(host, options);
  if (std::string_view(options) == "site_order=table") {
    std::vector<int> backwards(volume(dims));
    std::iota(backwards.rbegin(), backwards.rend(), 0);
    ok(ql_layout_set_sites(layout.get(), backwards.data(), 0));
  }
  constexpr int count = 2;
  const Array b = formula(2, count * volume(dims) * abi::spinor_size);
  Array x(b.size());
  const OnGpu b_there(b);
  const OnGpu x_there(x);
  const auto solver = host.solver("tolerance=1e-6");
  ok(ql_solve(solver.get(), layout.get(), count, x.data(), b.data()));
  ok(ql_solve(solver.get(), layout.get(), count, x_there.data(), b_there.data()));
  CHECK(distance(x_there.numbers(), x) < 1e-14);

  const auto floats = host.field("precision=32 count=2");
  ok(ql_field_import(floats.get(), layout.get(), b_there.data()));
  ok(ql_field_export(floats.get(), layout.get(), x.data()));
  ok(ql_field_export(floats.get(), layout.get(), x_there.data()));
  CHECK(distance(x, b) < 1e-7);
  CHECK(distance(x_there.numbers(), x) < 1e-15);
}

TEST_CASE("links go to and from a GPU's own arrays", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const Host host(dims, on_gpu(), "action=wilson kappa=0.1");
  const Array links = host.links();
  const OnGpu there{Array(links.size())};
  ok(ql_gauge_export(host.gauge.get(), nullptr, there.data()));
  CHECK(there.numbers() == links);
  ok(ql_gauge_flow(host.gauge.get(), host.gauge.get(), "flow_time=0.02"));
  ok(ql_gauge_import(host.gauge.get(), nullptr, there.data()));
  CHECK(host.links() == links);
}

TEST_CASE("bad arrays on a GPU are refused by name", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  const Host host(dims, on_gpu(), "action=wilson kappa=0.1");
  Array psi = formula_spinor(2, dims);
  psi[psi.size() - 1] = NAN;
  const OnGpu there(psi);
  const auto field = host.field("");
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "not finite", ok(ql_field_import(field.get(), nullptr, there.data())));
  const auto halves = layout_with(host, "site_order=even-first separate=parities");
  const std::array<const void*, 2> mixed{there.data(), psi.data()};
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "some in the GPU's",
                ok(ql_field_import(field.get(), halves.get(), &mixed)));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "is a list of pointers",
                ok(ql_field_import(field.get(), halves.get(), there.data())));
}

TEST_CASE("a field that crosses to a GPU in several pieces keeps every number in its place",
          "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  Lattice lattice({4, 4, 4, 10}, lattice_with(on_gpu() + " threads=2"));
  const Field field(lattice, {.sources = 2, .ls = 90});
  Array numbers = formula(1, static_cast<std::int64_t>(plain_size(field)));
  import_plain(field, numbers.data());
  // The second source of another array takes the place of the first source, and the other stays.
  const Array other = formula(2, std::ssize(numbers));
  ApplicationSpinors(lattice, {}, field.shape(), other.data()).import_to(field, {1, 1});
  std::copy_n(other.data() + other.size() / 2, other.size() / 2, numbers.data());
  CHECK(distance(plain_numbers(field), numbers) == 0);
}

}  // namespace device_arrays_test
