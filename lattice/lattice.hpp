// A lattice: its geometry, and the back end, ranks and threads that work on it.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "arch/backends.hpp"
#include "arch/buffer.hpp"
#include "base/log.hpp"
#include "comm/communicator.hpp"
#include "comm/overlap.hpp"
#include "comm/placement.hpp"
#include "comm/rank_grid.hpp"
#include "comm/team.hpp"
#include "lattice/geometry/geometry.hpp"
#include "lattice/geometry/stencil_table.hpp"
#include "lattice/tuning/tuning_file.hpp"

namespace ql {

class FusedStencil;
class Stencil;

struct LatticeSettings {
  /// If null, the fastest that every rank can use.
  const abi::Backend* backend = nullptr;
  /// Is shown each family of kernels before the lattice first uses it, and throws to reject it.
  void (*vet)(const abi::Backend&, KernelFamily) = nullptr;
  std::optional<Coord> ranks, coords;
  /// Axes whose halos are sent even if one rank holds all of them.
  std::array<bool, axes> partition{};
  /// The same bits for any threads and ranks.
  bool reproducible = false;
  Transport transport = Transport::shared;
  Progress progress = Progress::poll;
  PlacementRequest placement;
  Tuning tuning;
  std::string tuning_file;
  Log log;
};

/// Halos are in a back end's own format, so ranks must agree on one. Each offers the one it was given, or if
/// that is null all that its CPU can run. Collective.
const abi::Backend& agreed_backend(Communicator& comm, const abi::Backend* given);

/// Must outlive what is made from it. Construction, destruction, allocate and the stencils are collective.
class Lattice {
 public:
  explicit Lattice(const Coord& dims, LatticeSettings settings = {},
                   std::shared_ptr<Communicator> comm = serial_communicator());
  Lattice(const Lattice&) = delete;
  Lattice& operator=(const Lattice&) = delete;
  ~Lattice();

  const LatticeSettings& settings() const { return settings_; }
  const Geometry& geometry() const { return geometry_; }
  const RankGrid& grid() const { return grid_; }
  const abi::Backend& backend() const { return backend_; }
  /// Null if the back end runs on the host.
  const abi::Device* device() const { return backend_.memory->device; }
  const Placement& placement() const { return placement_; }
  const Team& team() const { return team_; }
  const LaneGroup& group() const { return group_; }
  /// What was given, what the tuning file adds, and the tiles in use.
  const Tuning& tuning() const { return tuning_.tuning; }
  TuningSubject tuning_subject() const;
  const Blocking& blocking() const { return blocking_; }
  const Tiling& tiling(Precision precision) const { return tilings_[index_of(precision)]; }
  Communicator& comm() const { return *comm_; }

  const Log& log() const { return settings_.log; }
  /// Also gives it the warnings that still hold.
  void set_log(Log log);

  /// To be called before a family of kernels is used. Fails if they give wrong results. Collective.
  void require_sound(KernelFamily family);

  /// Untouched memory of the back end. If one rank has no room, all fail.
  Buffer allocate(std::size_t bytes) const;

  /// Made on first use, and kept.
  Stencil& stencil(Precision precision, Sites target, const std::vector<Coord>& offsets,
                   const OwnTiles& tiles = {});
  /// For two nearest-neighbour hops that end on this parity.
  FusedStencil& fused_stencil(Precision precision, Sites target);

  /// Of all sweeps that had halos.
  SweepTimes& sweep_times() { return sweep_times_; }

  /// For the partial sums of the one reduction that can be under way.
  struct SumSpace {
    std::vector<double> cpu;
    Buffer device;
  };
  SumSpace& sum_space() { return sum_space_; }

 private:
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
  std::map<std::tuple<Precision, Sites, std::vector<Coord>, OwnTiles>, std::unique_ptr<Stencil>> stencils_;
  std::map<std::pair<Precision, Sites>, std::unique_ptr<FusedStencil>> fused_stencils_;
  std::array<bool, kernel_families> vetted_{};
  SweepTimes sweep_times_;
  SumSpace sum_space_;
};

}  // namespace ql
