#include "lattice/lattice.hpp"

#include <algorithm>
#include <complex>
#include <utility>

#include "arch/gpu_backends.hpp"
#include "comm/memory_limits.hpp"
#include "lattice/stencil/fused_stencil.hpp"
#include "lattice/stencil/ordered_stencil.hpp"

namespace ql {
namespace {

Coord checked(Communicator& comm, const Coord& dims, const LatticeSettings& settings) {
  comm.require_same("the lattice size", extents_text(dims));
  for (int axis = 0; axis < axes; ++axis)
    if (dims[axis] < 2 || dims[axis] % 2 != 0 || dims[axis] > max_extent)
      refuse("the lattice {} is not valid in {}: every extent must be even, from 2 to {}", extents_text(dims),
             axis_names[axis], max_extent);
  if (volume(dims) / comm.size() > max_local_sites)
    refuse("the lattice {} is too large for {} rank(s): each can hold {} sites", extents_text(dims),
           comm.size(), max_local_sites);
  comm.require_same("the time boundary", settings.time_boundary.text());
  settings.time_boundary.require_valid(dims[time_axis]);
  const auto& forced = settings.partition;
  comm.require_same("the options partition, reproducible and transport",
                    fmt::format("{}{}{}{} {} {}", forced[0], forced[1], forced[2], forced[3],
                                settings.reproducible, static_cast<int>(settings.transport)));
  return dims;
}

Geometry block_of(const Coord& dims, const RankGrid& grid, const LatticeSettings& settings) {
  Geometry geometry{
      .global = dims, .local = {}, .origin = {}, .partitioned = {}, .time_boundary = settings.time_boundary};
  for (int axis = 0; axis < axes; ++axis) {
    geometry.local[axis] = dims[axis] / grid.ranks()[axis];
    geometry.partitioned[axis] = settings.partition[axis] || grid.ranks()[axis] > 1;
  }
  geometry.origin = grid.coords() * geometry.local;
  return geometry;
}

/// On a GPU the placement has one thread, and gives the GPU's cache and memory, not the CPU's.
Placement placed(Communicator& comm, const LatticeSettings& settings, const abi::Backend& backend) {
  Placement placement = place_rank(comm, settings.placement);
  const abi::Device* const device = backend.memory->device;
  if (device == nullptr) return placement;
  placement.cpu_threads = std::exchange(placement.threads, 1);
  comm.together([&] {
    const abi::Device::Share own = device->open(comm.node_rank(), placement.node_ranks);
    placement.memory_per_rank = own.memory;
    placement.cache_per_rank = placement.cache_per_thread = own.cache;
  });
  return placement;
}

/// Builds `entry` on first use. It is kept only if every rank has built its own, so that after a failure all
/// ranks try again together.
template <class T, class... Args>
T& made_once(Communicator& comm, std::unique_ptr<T>& entry, Args&&... args) {
  if (!entry) {
    std::unique_ptr<T> made;
    comm.together([&] { made = std::make_unique<T>(std::forward<Args>(args)...); });
    entry = std::move(made);
  }
  return *entry;
}

}  // namespace

const abi::Backend& agreed_backend(Communicator& comm, const abi::Backend* given) {
  if (comm.size() == 1 && given != nullptr) return *given;
  std::vector<double> declined;
  for (const Target& target : targets())
    declined.push_back((given != nullptr ? given == target.backend : target.usable) ? 0 : 1);
  for (const std::string_view name : gpu_backend_names)
    declined.push_back(given != nullptr && name == given->name ? 0 : 1);
  comm.maximum(declined);
  const auto first = std::ranges::find(declined, 0);
  if (first == declined.end())
    fail(Status::unsupported, "no back end suits every rank: give all the same one, or backend=auto");
  return given != nullptr ? *given : *targets()[first - declined.begin()].backend;
}

Lattice::Lattice(const Coord& dims, LatticeSettings settings, std::shared_ptr<Communicator> comm)
    : comm_(std::move(comm)),
      settings_(std::move(settings)),
      grid_(*comm_, checked(*comm_, dims, settings_), settings_.ranks, settings_.coords),
      geometry_(block_of(dims, grid_, settings_)),
      backend_(agreed_backend(*comm_, settings_.backend)),
      placement_(placed(*comm_, settings_, backend_)),
      team_(placement_.threads, settings_.progress),
      group_(geometry_.local, geometry_.partitioned, backend_.lanes[index_of(Precision::f32)]),
      tuning_(load_tuning(*comm_, settings_.tuning_file, tuning_subject(), settings_.tuning)),
      blocking_(choose_blocking(tuning_.tuning, placement_, team_.parts(), group_)) {
  comm_->together([&] {
    constexpr std::size_t matrix_bytes = abi::matrix_size * sizeof(std::complex<double>);
    // The temporary fields of a clover force hold this many matrices at each site.
    constexpr std::size_t spare_matrices = 2 * axes + abi::planes;
    // The C library recycles smaller blocks by itself, but on a GPU every allocation is slow.
    constexpr std::size_t least_on_cpu = std::size_t{1} << 18;
    spare_memory_ = device() == nullptr
                        ? std::make_shared<SpareMemory>(least_on_cpu,
                                                        volume(geometry_.local) * spare_matrices * matrix_bytes)
                        : std::make_shared<SpareMemory>(1, placement_.memory_per_rank / 4);
    // Every use of a lattice needs links. Check now that they will fit, because the work that comes before
    // their allocation also grows with the volume.
    if (device() == nullptr)
      require_room(volume(geometry_.local) * axes * matrix_bytes, placement_.node_ranks,
                   "the links of this lattice");
    const RowOrder& order = order_.emplace(group_.cell(), blocking_);
    for (const int lanes : backend_.lanes) tilings_.emplace_back(geometry_, group_, order, lanes);
    for (const Precision precision : {Precision::f64, Precision::f32})
      site_maps_.emplace_back(geometry_, tiling(precision), backend_);
  });
  require_sound(KernelFamily::common);
  set_log(settings_.log);
}

void Lattice::allow_interrupt() {
  if (!interrupt_is_wanted_) return;
  // Asking takes a reduction over the ranks, which would slow the short iterations of a small block.
  constexpr std::int64_t sites_between_questions = 1 << 14;
  sites_since_asking_ += volume(geometry_.local);
  if (sites_since_asking_ < sites_between_questions) return;
  sites_since_asking_ = 0;
  comm_->together([&] {
    if (interrupt_is_wanted_()) fail(Status::interrupted, "the call was interrupted");
  });
}

void Lattice::require_sound(KernelFamily family) {
  bool& vetted = vetted_[static_cast<int>(family)];
  if (!vetted && settings_.vet != nullptr) comm_->together([&] { settings_.vet(backend_, family); });
  vetted = true;
}

void Lattice::set_log(Log log) {
  settings_.log = std::move(log);
  for (const std::string& warning : {placement_.oversubscription, tuning_.warning})
    if (!warning.empty()) settings_.log(LogLevel::warning, "{}", warning);
}

TuningSubject Lattice::tuning_subject() const {
  return {this_node().cpu_model, backend_.name, geometry_.local, team_.threads()};
}

Lattice::~Lattice() = default;

Buffer Lattice::new_buffer(const abi::Memory& memory, std::size_t bytes) const {
  const auto on_cpu = [&] { return device() == nullptr ? bytes : device()->shortfall(bytes); };
  if (on_cpu() > 0) spare_memory_->make_room(bytes);
  require_room(on_cpu(), placement_.node_ranks,
               device() == nullptr ? "a field" : "the part of a field that the GPU cannot hold");
  if (device() == nullptr) {
    Buffer buffer(memory, bytes);
    place_memory(placement_, {buffer.data(), bytes});
    return buffer;
  }
  try {
    return {memory, bytes};
  } catch (const Error&) {
    // The application may have taken memory that was free when the GPU was opened.
    spare_memory_->clear();
    return {memory, bytes};
  }
}

Buffer Lattice::allocate(std::size_t bytes) const {
  Buffer buffer;
  comm_->together([&] { buffer = new_buffer(*backend_.memory, bytes); });
  return buffer;
}

SpareMemory::Block Lattice::allocate_field(std::size_t bytes, Sites sites) const {
  std::unique_ptr<SpareMemory::Block> block;
  comm_->together([&] {
    block = std::make_unique<SpareMemory::Block>(spare_memory_->take(bytes, sites == Sites::all ? 1 : 0, [&] {
      return new_buffer(device() != nullptr ? *device()->fields : *backend_.memory, bytes);
    }));
  });
  return std::move(*block);
}

const CoarseGrid& Lattice::coarse_grid(const Coord& block, const CoarseGrid* finer) {
  const Geometry in_blocks = geometry(finer).in_blocks(block);
  return made_once(*comm_, coarse_grids_[in_blocks.global], in_blocks);
}

Stencil& Lattice::stencil(Precision precision, Sites target, const std::vector<Coord>& offsets,
                          const OwnTiles& tiles, const CoarseGrid* coarse) {
  // Ranks must destroy their stencils in the same order, so the key holds no address.
  const auto grid = coarse != nullptr ? std::optional(coarse->geometry.global) : std::nullopt;
  return made_once(*comm_, stencils_[{arithmetic(precision), target, offsets, tiles, grid}], *this,
                   arithmetic(precision), target, offsets, tiles, coarse);
}

FusedStencil& Lattice::fused_stencil(Precision precision, Sites target, const std::vector<Coord>& offsets) {
  Stencil& first = stencil(precision, opposite(target), offsets);
  Stencil& second = stencil(precision, target, offsets);
  return made_once(*comm_, fused_stencils_[{arithmetic(precision), target, offsets}], *backend_.memory, first,
                   second);
}

OrderedStencil& Lattice::ordered_stencil() {
  return made_once(*comm_, ordered_stencil_, *this, stencil(Precision::f32, Sites::all, nearest_neighbours()));
}

}  // namespace ql
