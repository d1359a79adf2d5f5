// A fused table in the back end's memory. Through it an operator makes two Dslashes in one sweep.
#pragma once

#include "lattice/geometry/fused_table.hpp"
#include "lattice/stencil/stencil.hpp"

namespace ql {

class FusedStencil {
 public:
  /// Takes the stencils of the two parities.
  FusedStencil(const abi::Memory& memory, Stencil& first, Stencil& second);

  double gathered_share() const { return table_.gathered_share; }
  /// The number of accumulators that a sweep needs for each block.
  std::int64_t accumulators() const { return table_.accumulators; }
  std::span<const Range> updated_first(int part) const { return table_.updated_first[part]; }
  const abi::Return* returns() const { return returns_.as<abi::Return>(); }
  const abi::Scatter* scatters() const { return scatters_.as<abi::Scatter>(); }
  const abi::Partial* partials() const { return partials_.as<abi::Partial>(); }

  /// What Stencil::sweep would be given for one of the two Dslashes.
  struct Half {
    const PhasedPermutations& permutations;
    Faces faces;
  };
  using Kernel =
      FunctionRef<void(const abi::StencilTable& first, const abi::StencilTable& second, int part, Range steps)>;
  /// Runs `fused` over the steps of the first Dslash, and then `boundary_sites` over what is left of the
  /// second. Collective.
  void sweep(const Half& first, const Half& second, Kernel fused, Stencil::Kernel boundary_sites);

 private:
  abi::StencilTable with_own_steps(abi::StencilTable table) const;

  Stencil &first_, &second_;
  FusedTable table_;
  Buffer vectors_, neighbours_, returns_, scatters_, partials_;
};

}  // namespace ql
