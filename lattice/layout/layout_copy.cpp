#include "lattice/layout/layout_copy.hpp"

#include <algorithm>

#include "arch/cpu_sites.hpp"

namespace ql {
namespace {

using RunKernel = FunctionRef<void(const LayoutCall&)>;

/// A copy of this size keeps the link busy, and is still soon begun and soon over.
constexpr std::size_t piece_bytes = std::size_t{8} << 20;

/// Waits until no earlier copy uses the staging memory.
std::byte* staging_of(Lattice& lattice, std::size_t bytes) {
  lattice.backend().memory->fence();
  if (lattice.staging().bytes() < bytes) lattice.staging() = Buffer(*lattice.device()->staging, bytes);
  return lattice.staging().data();
}

bool copy_on_device(FieldView field, const ApplicationArray& array, RunKernel run) {
  Lattice& lattice = field.lattice();
  const abi::Memory& memory = *lattice.backend().memory;
  abi::ApplicationArray addressing = array.for_kernels();
  Buffer positions;
  if (addressing.positions != nullptr) {
    positions = Buffer(memory, volume(lattice.geometry().local) * sizeof(int));
    memory.copy(positions.data(), addressing.positions, positions.bytes());
    addressing.positions = positions.as<int>();
  }
  lattice.device()->wait_for_application();
  bool* const not_finite = new (staging_of(lattice, sizeof(bool))) bool(false);
  run({*lattice.backend().layout,
       addressing,
       const_cast<std::byte*>(field.data()),
       not_finite,
       field.site_map(),
       {0, field.vectors()}});
  memory.fence();
  return !*not_finite;
}

/// The CPU's threads convert a field piece by piece in the staging memory, while the piece before or after it
/// crosses the link. Unlike a copy of the array as it stands, this sends none of the gaps in an application's
/// structs.
bool copy_in_pieces(FieldView field, FieldUse use, const ApplicationArray& array, RunKernel run) {
  Lattice& lattice = field.lattice();
  const abi::Memory& memory = *lattice.backend().memory;
  const std::size_t vector_bytes = field.vector_bytes();
  const std::int64_t size =
      std::clamp<std::int64_t>(static_cast<std::int64_t>(piece_bytes / vector_bytes), 1, field.vectors());
  auto* const data = const_cast<std::byte*>(field.data());
  std::byte* const staging = data != nullptr ? staging_of(lattice, 2 * size * vector_bytes) : nullptr;
  const auto staged = [&](std::int64_t first) {
    return data != nullptr ? staging + first / size % 2 * size * vector_bytes : nullptr;
  };
  const auto count_from = [&](std::int64_t first) { return std::min(size, field.vectors() - first); };
  // An import must keep the numbers that it does not write, such as the zeros in spare lanes.
  const bool downloads = data != nullptr && (use != FieldUse::written || field.live_lanes() < field.lanes());
  const auto download = [&](std::int64_t first) {
    if (downloads && first < field.vectors())
      memory.queue_copy(staged(first), data + first * vector_bytes, count_from(first) * vector_bytes);
  };

  bool not_finite = false;
  const Team team = lattice.cpu_team();
  abi::SiteMap map = lattice.site_maps(field.shape().precision).on_cpu(field.shape().sites);
  map.has_pairs = field.site_map().has_pairs;
  download(0);
  for (std::int64_t first = 0; first < field.vectors(); first += size, map.first_sites += size * axes) {
    if (downloads) memory.fence();
    download(first + size);
    team.for_each_part([&](int part) {
      run({arch::cpu_layout, array.for_kernels(), staged(first), &not_finite, map,
           team.share(count_from(first), part)});
    });
    if (use == FieldUse::read || data == nullptr) continue;
    // The next piece needs the memory of the one before this.
    memory.fence();
    memory.queue_copy(data + first * vector_bytes, staged(first), count_from(first) * vector_bytes);
  }
  return !not_finite;
}

}  // namespace

bool copy_by_layout(FieldView field, FieldUse use, const ApplicationArray& array, RunKernel run) {
  if (array.is_on_device()) return copy_on_device(field, array, run);
  if (field.lattice().device() != nullptr) return copy_in_pieces(field, use, array, run);
  bool not_finite = false;
  for_each_range(field, [&](int, Range vectors) {
    run({*field.lattice().backend().layout, array.for_kernels(), const_cast<std::byte*>(field.data()),
         &not_finite, field.site_map(), vectors});
  });
  return !not_finite;
}

}  // namespace ql
