// The overlap engine runs every stencil. It packs the faces, computes the interior while they travel, and then
// computes the boundary.
#pragma once

#include <span>

#include "base/function_ref.hpp"
#include "comm/halo_exchange.hpp"
#include "comm/team.hpp"

namespace ql {

/// The steps of a sweep that belong to one part of a Team's work.
struct PartSteps {
  Range interior;  ///< These steps need no halo.
  Range boundary;
};

struct Sweep {
  std::span<const PartSteps> parts;
  /// Writes this part's share of every message.
  FunctionRef<void(int part)> pack;
  FunctionRef<void(int part, Range steps)> compute;
  /// Whether `compute` only queues its work, and so leaves the thread free to keep the messages moving.
  bool queued = false;
};

/// Seconds that the calling thread has spent in each phase.
struct SweepTimes {
  double pack = 0, interior = 0, wait = 0, boundary = 0;
};

/// Runs a sweep. The only thread barrier is the one that ends it. Collective.
void run_overlapped(const Team& team, HaloExchange& exchange, const Sweep& sweep, SweepTimes& times);

}  // namespace ql
