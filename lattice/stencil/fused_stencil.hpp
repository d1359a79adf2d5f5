// A fused plan in the back end's memory: what an operator sweeps with to make two hops at once.
#pragma once

#include "lattice/geometry/fused_table.hpp"
#include "lattice/stencil/stencil.hpp"

namespace ql {

class FusedStencil {
 public:
  /// From the nearest-neighbour stencils of the two parities.
  FusedStencil(const abi::Memory& memory, Stencil& first, Stencil& second);

  double seam_share() const { return plan_.seam_share(); }
  /// The spinors per block that a sweep needs to collect legs in.
  std::int64_t slots() const { return plan_.slots; }
  std::span<const Range> updated_first(int part) const { return plan_.updated_first[part]; }
  const abi::Return* returns() const { return returns_.as<abi::Return>(); }
  const abi::Partial* partials() const { return partials_.as<abi::Partial>(); }

  /// What Stencil::sweep would be given for one of the hops.
  struct Hop {
    const PhasedEdges& edges;
    Faces faces;
  };
  using Kernel = FunctionRef<void(const abi::Plan& first, const abi::Plan& second, int part, Range steps)>;
  /// Runs `fused` over the steps of the first hop, and `seams` over what that leaves of the second. Collective.
  void sweep(const Hop& first, const Hop& second, Kernel fused, Stencil::Kernel seams);

 private:
  abi::Plan with_own_steps(abi::Plan plan) const;

  Stencil &first_, &second_;
  FusedPlan plan_;
  Buffer vectors_, legs_, returns_, partials_;
};

}  // namespace ql
