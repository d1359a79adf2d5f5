#include "perf/machine.hpp"

#include <algorithm>
#include <array>

#include "kernels/abi/probes.hpp"
#include "lattice/field/field.hpp"
#include "perf/timing.hpp"

namespace ql {
namespace {

constexpr double probe_seconds = 0.1;

/// The limits of a CPU are those of its fastest back end.
const abi::Backend& probed(const Lattice& lattice) {
  return lattice.device() != nullptr ? lattice.backend() : choose_backend("auto");
}

}  // namespace

double peak_gflops(const Lattice& lattice, Precision precision) {
  constexpr std::int64_t rounds = 200000;
  const auto kernel = probed(lattice).probes->multiply_adds[index_of(precision)];
  // All threads take part, since a thread that is reserved for communication still has a core.
  const Team team(lattice.team().threads());
  // Other load can only slow the probe, so the fastest call is used. A typical call would understate the peak,
  // and so overstate every fraction of peak.
  const double seconds =
      fastest_call(lattice, probe_seconds, [&] { team.for_each_part([&](int) { kernel(rounds); }); });
  std::array<double, 1> flops{kernel(1) * rounds * team.threads()};
  lattice.comm().sum(flops);
  return flops[0] / seconds / 1e9;
}

double bandwidth_gbs(const Lattice& lattice) {
  return bandwidth_gbs(lattice, 3 * std::max<std::size_t>(4 * lattice.placement().cache_per_rank, 32 << 20));
}

double bandwidth_gbs(const Lattice& lattice, std::size_t total_bytes) {
  const abi::Backend& backend = probed(lattice);
  const std::size_t vector_bytes = block_bytes(Precision::f64, 1) * backend.lanes[index_of(Precision::f64)];
  const auto vectors = static_cast<std::int64_t>(total_bytes / 3 / vector_bytes);
  const std::size_t bytes = vectors * vector_bytes;
  const std::array arrays{lattice.allocate(bytes), lattice.allocate(bytes), lattice.allocate(bytes)};
  const Team team(lattice.team().threads());
  team.for_each_part([&](int part) {
    const Range mine = team.share(vectors, part);
    for (const Buffer& array : arrays)
      backend.memory->zero(array.data() + mine.begin * vector_bytes, (mine.end - mine.begin) * vector_bytes);
  });
  const double seconds = seconds_per_call(lattice, probe_seconds, [&] {
    team.for_each_part([&](int part) {
      backend.probes->triad(arrays[0].data(), arrays[1].data(), arrays[2].data(), team.share(vectors, part));
    });
  });
  std::array<double, 1> moved{3.0 * static_cast<double>(bytes)};
  lattice.comm().sum(moved);
  return moved[0] / seconds / 1e9;
}

}  // namespace ql
