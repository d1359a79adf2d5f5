// A lattice: its geometry, and the back end, ranks and threads that work on it.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "arch/backends.hpp"
#include "arch/buffer.hpp"
#include "arch/spare_memory.hpp"
#include "base/log.hpp"
#include "comm/communicator.hpp"
#include "comm/overlap.hpp"
#include "comm/placement.hpp"
#include "comm/rank_grid.hpp"
#include "comm/team.hpp"
#include "lattice/geometry/geometry.hpp"
#include "lattice/geometry/site_maps.hpp"
#include "lattice/geometry/stencil_table.hpp"
#include "lattice/tuning/tuning_file.hpp"

namespace ql {

class FusedStencil;
class OrderedStencil;
class PathProgram;
class Stencil;

struct LatticeSettings {
  TimeBoundary time_boundary;
  /// If this is null, the lattice takes the fastest back end that every rank can use.
  const abi::Backend* backend = nullptr;
  /// The lattice calls this before it first uses a family of kernels. The function throws to reject them.
  void (*vet)(const abi::Backend&, KernelFamily) = nullptr;
  std::optional<Coord> ranks, coords;
  /// The axes along which halos are exchanged even if the axis is not split between ranks.
  std::array<bool, axes> partition{};
  /// Whether results must be the same, bit for bit, for any numbers of threads and ranks.
  bool reproducible = false;
  Transport transport = Transport::shared;
  Progress progress = Progress::poll;
  PlacementRequest placement;
  Tuning tuning;
  std::string tuning_file;
  Log log;
};

/// Chooses one back end for all ranks, which is necessary because each back end has its own halo format. A rank
/// offers `given`, or if that is null every back end that its CPU can run. Collective.
const abi::Backend& agreed_backend(Communicator& comm, const abi::Backend* given);

/// A lattice must outlive the fields and operators that are made on it. Construction, destruction, `allocate`
/// and the functions that return stencils are collective.
class Lattice {
 public:
  explicit Lattice(const Coord& dims, LatticeSettings settings = {},
                   std::shared_ptr<Communicator> comm = serial_communicator());
  Lattice(const Lattice&) = delete;
  Lattice& operator=(const Lattice&) = delete;
  ~Lattice();

  const LatticeSettings& settings() const { return settings_; }
  /// The geometry of the lattice itself, or of one of its coarse grids. The same holds for `tiling` and
  /// `stencil`.
  const Geometry& geometry(const CoarseGrid* coarse = nullptr) const {
    return coarse != nullptr ? coarse->geometry : geometry_;
  }
  /// The grid whose sites are these blocks of the sites of a finer one. It is made on first use, and kept.
  const CoarseGrid& coarse_grid(const Coord& block, const CoarseGrid* finer = nullptr);
  const TimeBoundary& time_boundary() const { return geometry_.time_boundary; }
  const RankGrid& grid() const { return grid_; }
  const abi::Backend& backend() const { return backend_; }
  /// The GPU, or null if the back end runs on the CPU.
  const abi::Device* device() const { return backend_.memory->device; }
  const Placement& placement() const { return placement_; }
  const Team& team() const { return team_; }
  /// The threads for work that stays on the CPU. With a GPU, `team` has only the one that launches its kernels.
  Team cpu_team() const { return device() != nullptr ? Team(placement_.cpu_threads) : team_; }
  const LaneGroup& group() const { return group_; }
  /// The tuning that the caller gave, completed from the tuning file and with the tile sizes in use.
  const Tuning& tuning() const { return tuning_.tuning; }
  TuningSubject tuning_subject() const;
  const Blocking& blocking() const { return blocking_; }
  const Tiling& tiling(Precision precision, const CoarseGrid* coarse = nullptr) const {
    return coarse != nullptr ? coarse->tiling : tilings_[index_of(precision)];
  }
  const SiteMaps& site_maps(Precision precision) const { return site_maps_[index_of(arithmetic(precision))]; }
  Communicator& comm() const { return *comm_; }

  const Log& log() const { return settings_.log; }
  /// Replaces the log, and repeats to the new one any warnings about the threads or the tuning file.
  void set_log(Log log);

  /// Gives the function that says whether a long call is to end early. All ranks give one, or none does.
  void set_interrupt(std::function<bool()> is_wanted) { interrupt_is_wanted_ = std::move(is_wanted); }
  /// Long computations call this after each iteration. Now and then it asks that function, and fails with
  /// Status::interrupted if any rank says so. Collective.
  void allow_interrupt();

  /// Call this before using a family of kernels. It fails if they give wrong results. Collective.
  void require_sound(KernelFamily family);

  /// Allocates memory of the back end, without touching it. If one rank has no room, all ranks fail.
  Buffer allocate(std::size_t bytes) const;
  /// Returns a copy of some numbers in that memory.
  template <class T>
  Buffer copy_of(std::span<const T> items) const {
    Buffer buffer = allocate(items.size_bytes());
    backend_.memory->copy(buffer.data(), items.data(), items.size_bytes());
    return buffer;
  }
  /// Allocates for a field on these sites. The memory may be that of a field which has just been freed.
  SpareMemory::Block allocate_field(std::size_t bytes, Sites sites) const;
  /// Returns the memory of freed fields to the system.
  void free_spare_memory() const { spare_memory_->clear(); }

  /// The stencil for these offsets from the `target` sites. It is built on first use and then kept.
  Stencil& stencil(Precision precision, Sites target, const std::vector<Coord>& offsets,
                   const OwnTiles& tiles = {}, const CoarseGrid* coarse = nullptr);
  /// The stencil that fuses two Dslashes with these offsets, of which the second writes the parity `target`.
  FusedStencil& fused_stencil(Precision precision, Sites target, const std::vector<Coord>& offsets);
  /// The stencil that visits all sites in order, for 32-bit arithmetic.
  OrderedStencil& ordered_stencil();

  /// The sums of paths that have been made ready on this lattice, the oldest first.
  std::vector<std::shared_ptr<const PathProgram>>& path_programs() { return path_programs_; }

  /// The time spent in each phase, summed over all sweeps that exchanged halos.
  SweepTimes& sweep_times() { return sweep_times_; }

  /// Memory for the partial sums of a reduction. Only one reduction can be under way at a time.
  struct SumSpace {
    /// These two are kept apart, because all ranks must agree on when the second grows, whatever their threads.
    std::vector<double> of_threads, of_sites;
    /// This holds zeros between two reductions, apart from so many bytes at its start.
    Buffer device;
    std::size_t bytes_to_clear = 0;
    /// Room for finished sums and the coefficients made from them, which their handles share. A kernel writes
    /// them to the device's memory for later kernels, and to its staging memory for the CPU.
    struct Results {
      Buffer on_device, on_cpu;
    };
    std::vector<std::shared_ptr<Results>> results;
  };
  SumSpace& sum_space() { return sum_space_; }
  /// The device's staging memory, through which arrays are copied.
  Buffer& staging() { return staging_; }

 private:
  Buffer new_buffer(const abi::Memory& memory, std::size_t bytes) const;

  std::shared_ptr<Communicator> comm_;
  LatticeSettings settings_;
  RankGrid grid_;
  Geometry geometry_;
  const abi::Backend& backend_;
  Placement placement_;
  Team team_;
  LaneGroup group_;
  LoadedTuning tuning_;
  Blocking blocking_;
  std::optional<RowOrder> order_;
  std::vector<Tiling> tilings_;
  std::vector<SiteMaps> site_maps_;
  /// The key is the global extents.
  std::map<Coord, std::unique_ptr<CoarseGrid>> coarse_grids_;
  std::map<std::tuple<Precision, Sites, std::vector<Coord>, OwnTiles, std::optional<Coord>>,
           std::unique_ptr<Stencil>>
      stencils_;
  std::map<std::tuple<Precision, Sites, std::vector<Coord>>, std::unique_ptr<FusedStencil>> fused_stencils_;
  std::unique_ptr<OrderedStencil> ordered_stencil_;
  std::vector<std::shared_ptr<const PathProgram>> path_programs_;
  std::array<bool, kernel_families> vetted_{};
  std::function<bool()> interrupt_is_wanted_;
  std::int64_t sites_since_asking_ = 0;
  SweepTimes sweep_times_;
  SumSpace sum_space_;
  Buffer staging_;
  std::shared_ptr<SpareMemory> spare_memory_;
};

}  // namespace ql
