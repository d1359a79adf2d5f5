// An ordered table in the back end's memory. Through it an operator solves triangular systems.
#pragma once

#include "lattice/geometry/ordered_table.hpp"
#include "lattice/stencil/stencil.hpp"

namespace ql {

class OrderedStencil {
 public:
  /// Takes the stencil of the nearest neighbours of all sites, for 32-bit arithmetic.
  OrderedStencil(const Lattice& lattice, Stencil& stencil);

  /// See OrderedTable::reversed_share. It is absent if this rank's sites have no order, and `sweep` must then
  /// not be called.
  std::optional<double> reversed_share() const {
    return table_ ? std::optional(table_->reversed_share) : std::nullopt;
  }

  using Kernel =
      FunctionRef<void(const abi::StencilTable& table, const abi::Partial* partials, int part, Range steps)>;
  /// Runs `kernel` over all steps in their order. It writes the very field whose faces are exchanged.
  /// Collective.
  void sweep(SweepDirection way, const PhasedPermutations& permutations, const Faces& faces, Kernel kernel);

 private:
  struct Arrays {
    Buffer vectors, neighbours, partials;
  };

  const Team& team_;
  Stencil& stencil_;
  std::optional<OrderedTable> table_;
  std::array<Arrays, 2> arrays_;
};

}  // namespace ql
