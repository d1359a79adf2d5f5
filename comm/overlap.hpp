// The overlap engine, which runs every stencil: pack the faces, compute the interior while they travel, then
// compute the boundary.
#pragma once

#include <span>

#include "base/function_ref.hpp"
#include "comm/halo_exchange.hpp"
#include "comm/team.hpp"

namespace ql {

/// The steps of one part of a team.
struct PartSteps {
  Range interior;  ///< Need no halo.
  Range boundary;
};

struct Sweep {
  std::span<const PartSteps> parts;
  /// Writes this part's share of every message.
  FunctionRef<void(int part)> pack;
  FunctionRef<void(int part, Range steps)> compute;
  /// Whether that only queues its work, and so leaves the thread free for the messages.
  bool queued = false;
};

/// Seconds that the calling thread has spent in each phase.
struct SweepTimes {
  double pack = 0, interior = 0, wait = 0, boundary = 0;
};

/// Runs a sweep. The only thread barrier is the one that ends it. Collective.
void run_overlapped(const Team& team, HaloExchange& exchange, const Sweep& sweep, SweepTimes& times);

}  // namespace ql
