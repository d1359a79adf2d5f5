// The tables of the USQCD benchmark in P. Boyle's talk on Grid, as one list of rows.
#include <algorithm>

#include "comm/spin_wait.hpp"
#include "kernels/abi/matrices.hpp"
#include "lattice/field/vector_format.hpp"
#include "perf/machine.hpp"
#include "perf/suites.hpp"
#include "perf/timing.hpp"

namespace ql {
namespace {

constexpr int usqcd_ls = 12;
constexpr int usqcd_batch = 256;

/// Returns a row that has the columns of all the tables. Those that are not in `figures` stay empty.
BenchRow usqcd_row(const char* table, const BenchRow& figures) {
  BenchRow row{{"table", table}};
  for (const char* name :
       {"local_extent", "bytes", "direction", "m", "n", "k", "batch", "precision", "gbs", "gflops"}) {
    const auto found = std::ranges::find(figures, name, &Figure::name);
    row.push_back({name, found == figures.end() ? Figure::Value{} : found->value});
  }
  return row;
}

/// Returns the GB/s that all ranks send together. Each rank fills one message for its neighbour in this
/// direction, and receives one.
double halo_gbs(Lattice& lattice, std::size_t bytes, int direction, double budget) {
  const abi::Memory& memory = *lattice.backend().memory;
  const Route route{lattice.grid().neighbour(step_of(direction)), lattice.grid().neighbour(-step_of(direction)),
                    bytes, bytes};
  const std::unique_ptr<HaloExchange> halos =
      lattice.comm().connect({{route}, &memory, lattice.settings().transport});
  const Buffer face = lattice.allocate(bytes);
  memory.zero(face.data(), bytes);
  const double seconds = seconds_per_call(lattice, budget, [&] {
    halos->open();
    lattice.team().for_each_part([&](int part) {
      const Range mine = lattice.team().share(static_cast<std::int64_t>(bytes), part);
      memory.copy(static_cast<std::byte*>(halos->message(0)) + mine.begin, face.data() + mine.begin,
                  mine.end - mine.begin);
    });
    halos->send();
    spin_wait([&] { return halos->test(); });
    halos->close();
  });
  return static_cast<double>(bytes) * lattice.comm().size() / seconds / 1e9;
}

struct ProductSize {
  int m, n, k;
};

/// The matrix sizes of the coarse stencil, the restriction and the prolongation of a multigrid with blocks of
/// 4^4 sites.
std::vector<ProductSize> product_sizes() {
  constexpr int block = 256;
  std::vector<ProductSize> sizes;
  for (int kind = 0; kind < 3; ++kind)
    for (const int basis : {16, 32, 64})
      for (const int sources : {8, 16, 32})
        sizes.push_back(std::array<ProductSize, 3>{
            {{basis, sources, basis}, {basis, sources, block}, {sources, block, basis}}}[kind]);
  return sizes;
}

template <class Real>
double product_gflops(const Lattice& lattice, Precision precision, ProductSize size, double budget) {
  const abi::Backend& backend = lattice.backend();
  const auto multiply = backend.matrices->multiply[index_of(precision)];
  const VectorFormat format(backend, precision);
  const std::int64_t vectors = usqcd_batch / format.lanes;
  const auto matrices = [&](int entries) {
    return Buffer(*backend.memory, std::vector<Real>(vectors * entries * format.reals(), 1));
  };
  const std::array arrays{matrices(size.m * size.n), matrices(size.m * size.k), matrices(size.k * size.n)};
  const abi::MatrixProduct product{arrays[0].data(), arrays[1].data(), arrays[2].data(),
                                   size.m,           size.n,           size.k};
  const double seconds = seconds_per_call(lattice, budget, [&] {
    lattice.team().for_each_part([&](int part) { multiply(product, lattice.team().share(vectors, part)); });
  });
  // Every entry of the factors is 1 + i, so each term of the product is (1 + i)^2 = 2 i.
  std::vector<Real> last(format.reals());
  backend.memory->copy(last.data(), arrays[0].data() + arrays[0].bytes() - last.size() * sizeof(Real),
                       last.size() * sizeof(Real));
  if (LaneValues<Real>(last.data(), format, 0)[0] != Complex(0, 2 * size.k))
    fail(Status::internal_error, "the benchmarked kernel gives a wrong result");
  return 8.0 * size.m * size.n * size.k * usqcd_batch * lattice.comm().size() / seconds / 1e9;
}

}  // namespace

std::vector<BenchRow> bench_usqcd(const BenchSetup& setup) {
  LatticeSettings settings = setup.lattice;
  const Coord ranks = settings.ranks.emplace(settings.ranks.value_or(growing_grid(setup.comm->size())));
  const auto dims_of = [&](int extent) { return ranks * Coord{extent, extent, extent, extent}; };
  std::vector<int> extents{8, 12, 16, 24, 32};
  std::erase_if(extents, [&](int extent) {
    return extent > 8 && setup.dims_given && volume(dims_of(extent)) > volume(setup.dims);
  });

  std::vector<BenchRow> rows;
  Lattice small(dims_of(extents.front()), settings, setup.comm);
  for (const std::int64_t extent : extents) {
    const std::int64_t bytes = 1536 * extent * extent * extent * extent;
    rows.push_back(usqcd_row(
        "memory", {{"local_extent", extent}, {"bytes", bytes}, {"gbs", bandwidth_gbs(small, bytes)}}));
  }
  for (const std::int64_t extent : extents)
    for (int direction = 0; direction < abi::directions; ++direction) {
      // Only axes that are split between ranks are timed. A single rank sends to itself, along t.
      if (volume(ranks) > 1 ? ranks[direction / 2] == 1 : direction / 2 != time_axis) continue;
      const std::int64_t bytes = extent * extent * extent * usqcd_ls *
                                 static_cast<std::int64_t>(block_bytes(Precision::f64, abi::half_spinor_size));
      rows.push_back(usqcd_row("halo", {{"local_extent", extent},
                                        {"bytes", bytes},
                                        {"direction", direction},
                                        {"gbs", halo_gbs(small, bytes, direction, setup.budget)}}));
    }
  for (const Precision precision : {Precision::f64, Precision::f32})
    for (const ProductSize size : product_sizes()) {
      if (setup.dims_given && std::max(size.n, size.k) > volume(setup.dims) / usqcd_batch) continue;
      const double gflops = with_real_type(precision, [&]<class Real>(Real) {
        return product_gflops<Real>(small, precision, size, setup.budget);
      });
      rows.push_back(usqcd_row("matrix-product", {{"m", size.m},
                                                  {"n", size.n},
                                                  {"k", size.k},
                                                  {"batch", usqcd_batch},
                                                  {"precision", bits(precision)},
                                                  {"gflops", gflops}}));
    }
  for (const auto& [table, action] :
       {std::pair{"wilson", "wilson"}, {"domain-wall", "mobius"}, {"staggered", "staggered"}})
    for (const int extent : extents) {
      Lattice lattice(dims_of(extent), settings, setup.comm);
      const KernelRate rate =
          Workload(lattice, {.precision = Precision::f32, .action = &action_named(action), .ls = usqcd_ls})
              .measure(setup.budget);
      rows.push_back(with_energy(
          usqcd_row(table,
                    {{"local_extent", extent}, {"precision", 32}, {"gbs", rate.gbs}, {"gflops", rate.gflops}}),
          rate));
    }
  return rows;
}

}  // namespace ql
