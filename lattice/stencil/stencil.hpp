// A stencil table in the back end's memory, with its halo exchanges. An operator runs its kernels through one.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "base/function_ref.hpp"
#include "lattice/field/field.hpp"
#include "lattice/geometry/phases.hpp"
#include "lattice/geometry/stencil_table.hpp"

namespace ql {

/// A stencil's lane permutations, with the factors of one boundary condition.
struct PhasedPermutations {
  Buffer permutations, phases;
};

/// What a sweep sends of the field that it reads.
struct Faces {
  FieldView field;
  /// The complex numbers that are sent of each block.
  int components;
  Transport transport;
  /// Packs records for the rank that sees this one at `displacement`.
  FunctionRef<void(abi::Pack& args, const Coord& displacement, Range records)> pack;
};

/// The offsets of the eight nearest neighbours, in the order of the directions.
const std::vector<Coord>& nearest_neighbours();

class Stencil {
 public:
  /// One stencil serves all storage precisions whose arithmetic is in this precision.
  Stencil(Lattice& lattice, Precision precision, Sites target, const std::vector<Coord>& offsets,
          const OwnTiles& tiles, const CoarseGrid* coarse);

  const StencilTable& table() const { return table_; }
  /// The share of steps that need no halo.
  double interior_share() const;

  /// Collective.
  PhasedPermutations permutations_for(const BoundaryPhases& phases) const;

  using Kernel = FunctionRef<void(const abi::StencilTable& table, int part, Range steps)>;
  /// Runs `kernel` over all steps, and exchanges the faces while the interior steps run. Collective.
  void sweep(const PhasedPermutations& permutations, const Faces& faces, Kernel kernel) {
    sweep(permutations, faces, table_.parts, kernel);
  }
  /// Runs such a sweep over only the steps that the caller lists in `parts`.
  void sweep(const PhasedPermutations& permutations, const Faces& faces, std::span<const PartSteps> parts,
             Kernel kernel);

  /// Exchanges the faces, and only then calls `work`, which may change the field. Collective.
  void with_halo(const PhasedPermutations& permutations, const Faces& faces,
                 FunctionRef<void(const abi::StencilTable& table)> work);

  /// Runs `work` in parallel on all steps, and exchanges nothing.
  void for_each_part(FunctionRef<void(Range steps)> work) const;

  /// Returns a lasting copy of the halo of a field that seldom changes. It is empty if nothing is sent.
  /// Collective.
  Buffer halo_of(const Faces& faces);

  /// The table as kernels take it, but without a halo.
  abi::StencilTable for_kernels(const PhasedPermutations& permutations) const;

 private:
  /// The precision of the messages.
  Precision sent_precision(const Faces& faces) const;
  std::size_t site_bytes(const Faces& faces) const;
  HaloSpec halo_spec(const Faces& faces) const;
  /// The exchange is made on first use. Collective.
  HaloExchange& exchange_for(const Faces& faces);
  void pack(HaloExchange& halos, const Faces& faces, int part) const;
  /// Opens the exchange, and returns when the halo has arrived.
  void fill(HaloExchange& halos, const Faces& faces) const;
  abi::StencilTable for_kernels(const PhasedPermutations& permutations, const Faces& faces,
                                HaloExchange& halos) const;

  Lattice& lattice_;
  Precision precision_;
  Sites source_;
  int neighbours_per_step_;
  StencilTable table_;
  Buffer vectors_, neighbours_, permuted_lanes_, selections_, selected_lanes_, halo_sites_, records_;
  /// The halo exchanges, the oldest first. Each is paired with the bytes that a site takes in its messages.
  std::vector<std::pair<std::size_t, std::unique_ptr<HaloExchange>>> exchanges_;
};

}  // namespace ql
