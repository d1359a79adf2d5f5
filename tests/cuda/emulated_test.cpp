// What only an emulated GPU can show. Each case needs a process of its own.
#include <cuda_runtime.h>

#define QL_TARGET cuda

#include "arch/backends.hpp"
#include "arch/gpu/residency.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "tests/support/coarse_checks.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace {

/// The counts are launches, memsets, waits, allocations, uploads, downloads and copied bytes.
void check_counts(const gpu::Counts& after, const gpu::Counts& before, const gpu::Counts& most) {
  CHECK(after.launches > before.launches);
  for (const auto count :
       {&gpu::Counts::launches, &gpu::Counts::memsets, &gpu::Counts::waits, &gpu::Counts::allocations,
        &gpu::Counts::uploads, &gpu::Counts::downloads, &gpu::Counts::copied_bytes})
    CHECK(after.*count - before.*count <= most.*count);
}

}  // namespace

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
  check_counts(counts_of(3), shorter, most);
}

TEST_CASE("a list that is too long for the arguments is uploaded only once", "[.][gpu_counts]") {
  Lattice lattice({2, 2, 2, 2}, lattice_with("backend=cuda"));
  const Field x(lattice, {});
  const Array start = formula_spinor(2, {2, 2, 2, 2});
  import_plain(x, start.data());
  const auto uploads_to_scale = [&](double factor) {
    FusedBlas blas;
    for (int update = 0; update < 10; ++update) blas.set(x, {{factor, x}});
    gpu::counts() = {};
    blas.run();
    return gpu::counts().uploads;
  };
  CHECK(uploads_to_scale(2) == 1);
  CHECK(uploads_to_scale(-4) == 0);
  CHECK(plain_numbers(x) == 0x1p30 * start);
}

TEST_CASE("a multigrid set-up copies as often on many aggregates as on few", "[.][gpu_counts]") {
  const auto downloads_with = [](const std::string& block) {
    const Host host({4, 4, 2, 4}, "backend=cuda", "action=clover kappa=0.1 csw=1");
    const auto solver = host.solver("method=multigrid mg_vectors=2 mg_rounds=0 mg_block=" + block);
    gpu::counts() = {};
    ok(ql_solver_setup(solver.get()));
    return gpu::counts().downloads;
  };
  // The first call also checks the kernels.
  downloads_with("2,2,2,2");
  CHECK(downloads_with("2,1,1,2") == downloads_with("2,2,2,2"));
}

TEST_CASE("a second trajectory allocates nothing on the GPU, and downloads only the terms of one exact sum",
          "[.][gpu_counts]") {
  SmallRun small("backend=cuda", 1e-4);
  small.run();
  const gpu::Counts before = gpu::counts();
  small.run();
  check_counts(gpu::counts(), before, {262, 19, 30, 0, 0, 1, 1024});
}

TEST_CASE("coarse products take several sources at once, and leave many to the vendor's library",
          "[.][gpu_counts]") {
  Lattice lattice({4, 2, 2, 6}, lattice_with("backend=cuda partition=0,0,0,1"));
  gpu::counts() = {};
  const int sources = GENERATE(4, 16);
  check_coarse_clover(lattice, {2, 2, 2, 2}, 2, sources);
  CHECK((gpu::counts().vendor_products > 0) == (sources == 16));
}

TEST_CASE("the memory of freed fields is given up if the application has taken the rest", "[.][gpu_counts]") {
  Lattice lattice({4, 4, 4, 4}, lattice_with("backend=cuda"));
  const std::size_t bytes = Field(lattice, {.ls = 1000}).bytes();
  std::vector<void*> taken;
  for (void* data = nullptr; cudaMalloc(&data, bytes / 4) == cudaSuccess;) taken.push_back(data);
  CHECK_NOTHROW(Field(lattice, {.ls = 999}));
  for (void* const data : taken) cudaFree(data);
}

TEST_CASE("an array on another GPU is refused", "[.][gpu_counts]") {
  const Host host({2, 2, 2, 2}, "backend=cuda", "action=wilson kappa=0.1");
  void* elsewhere = nullptr;
  cudaSetDevice(1);
  cudaMalloc(&elsewhere, 1 << 16);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "another GPU", ok(ql_gauge_import(host.gauge.get(), nullptr, elsewhere)));
}

TEST_CASE("fields that outgrow the GPU take turns on it, and give the same bits", "[.][gpu_eviction]") {
  constexpr std::size_t capacity = 4 << 20;
  gpu::capacity() = capacity;
  constexpr Coord dims{4, 4, 2, 4};
  const Array b = formula_spinor(2, dims);
  const auto trajectory = [] {
    SmallRun small("backend=cuda", 1e-4);
    small.run();
    return plain_numbers(small.action.links());
  };
  const auto solve = [&] {
    const Host host(dims, "backend=cuda", "action=clover kappa=0.12 csw=1");
    return host.solve("method=multigrid mg_vectors=2 mg_rounds=1 tolerance=1e-4", b).x;
  };
  const Array links = trajectory();
  const Array x = solve();
  long& evictions = gpu::counts().evictions;
  CHECK(evictions == 0);

  // A field that is not used makes way for those that are, and comes back unharmed.
  Lattice lattice(dims, lattice_with("backend=cuda"));
  const Field idle(lattice, {.ls = 140});
  const Array numbers = formula(1, static_cast<std::int64_t>(plain_size(idle)));
  import_plain(idle, numbers.data());
  CHECK(solve() == x);
  CHECK(std::exchange(evictions, 0) > 0);
  CHECK(distance(plain_numbers(idle), numbers) == 0);

  // Memory that cannot move leaves so little room that the fields in use must take turns.
  const Buffer fixed = lattice.allocate(capacity * 5 / 8);
  CHECK(trajectory() == links);
  CHECK(std::exchange(evictions, 0) > 1);
  const Buffer more = lattice.allocate(capacity * 3 / 16);
  CHECK(solve() == x);
  CHECK(evictions > 1);
}

TEST_CASE("the least recently used field leaves first, and none that the launch needs", "[.][gpu_eviction]") {
  using arch::cuda::Residency;
  std::array<std::array<char, 100>, 4> fields{};
  Residency residency(300);
  for (auto& field : fields) residency.add(field.data(), field.size(), true);
  CHECK(residency.shortfall(50) == 50);
  // Each move is written as + or -, and the number of the field.
  const auto moves_for = [&](std::initializer_list<int> used) {
    for (const int field : used)
      residency.look_through(std::bit_cast<std::array<std::byte, sizeof(void*)>>(&fields[field].back()));
    std::string moves;
    residency.prepare_launch([&](void* data, std::size_t, Residency::Destination to) {
      moves += fmt::format("{}{}", to == Residency::Destination::device ? '+' : '-',
                           static_cast<std::array<char, 100>*>(data) - fields.data());
    });
    return moves;
  };
  CHECK(moves_for({0, 1, 1}) == "+0+1");
  CHECK(moves_for({2, 0}) == "+2");
  CHECK(moves_for({3}) == "-1+3");
  CHECK(moves_for({0, 1, 2, 3}).empty());
  residency.remove(fields[0].data(), fields[0].size());
  CHECK(moves_for({1}) == "+1");
}
