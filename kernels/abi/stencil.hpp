// What all stencil kernels share: the table of neighbours, the packing of halos, and the arguments of a Dslash.
#pragma once

#include "kernels/abi/blas.hpp"

namespace ql::abi {

/// Where the sites of one vector find their neighbours at one offset.
struct Neighbour {
  std::int32_t vector;
  /// The first of this neighbour's entries in StencilTable::halo_sites. It has one for each rank that supplies
  /// some of its lanes.
  std::int32_t halo;
  /// An index into StencilTable::permutations. It is 0 if the vector holds the neighbours just as it stands.
  std::uint16_t permutation;
  bool cold;  ///< Whether the vector is worth prefetching, because no recent step has read it.
};

/// How a stored vector is turned into the neighbours of another. Its lanes are permuted. At a boundary, some
/// lanes are then replaced from the halo, and all are multiplied by the boundary's factors.
struct LanePermutation {
  std::int32_t owners;       ///< The number of other ranks that supply lanes.
  std::int32_t first_owner;  ///< Where their entries start in StencilTable::selections.
  bool permutes;             ///< False if every lane stays in its place.
  bool phased;               ///< False if all of this permutation's StencilTable::phases are one.
};

/// Some lanes of a vector, which travel between ranks packed together.
struct Selection {
  LaneMask mask;
  std::int32_t count;
};

/// Where each vector finds its neighbours, for one list of offsets. A step is the work on one output vector.
struct StencilTable {
  /// The vector that each step writes. The tables end with a spare step, so that a kernel may always look
  /// ahead.
  const std::int32_t* vectors;
  const Neighbour* neighbours;  ///< [step][offset]
  int neighbours_per_step;
  const LanePermutation* permutations;
  /// [permutation][2][lane]. The first row says where each lane comes from, and the second where it goes to.
  const std::uint8_t* permuted_lanes;
  /// One complex vector for each permutation. A lane's factor is its boundary phase, or zero if it is cut off.
  const void* phases;
  const Selection* selections;
  /// [selection][lane]. For each lane of the mask, this is the place in the halo record that fills it.
  const std::uint8_t* selected_lanes;
  /// A halo is a row of records [source][s][component] of packed lanes. This array gives the number of sites
  /// that come before each record.
  const std::int32_t* halo_sites;
  /// May be read up to halo_padding bytes past its end. A table without one has only steps that need none.
  const void* halo;
  bool float_halo;  ///< Whether the halo of a 16-bit field has 32 bits.
};

/// The part of a message that comes from one vector.
struct FaceRecord {
  std::int32_t vector;
  std::int32_t selection;
  std::int32_t sites_before;
};

/// Fills a message with the lanes of a field that another rank needs.
struct Pack {
  void* message;
  const void* field;
  const FaceRecord* records;
  const Selection* selections;
  const std::uint8_t* selected_lanes;  ///< [selection][place]: the lane that goes into each place of a record.
  int blocks;                          ///< The blocks of one vector: the number of sources times Ls.
  int projector;  ///< For half spinors, 2 mu stands for 1 - gamma_mu and 2 mu + 1 for 1 + gamma_mu.
  bool float_halo;
};

/// Data that the caches cannot hold anyway should not displace data that they can.
struct CacheHints {
  bool prefetch;
  bool stream_links;
  bool stream_stores;
};

/// A factor for each of the eight directions of a hopping term, such as an anisotropy or a chemical potential.
struct Weights {
  double of[directions];
  std::uint32_t flags[directions];  ///< Zero for a weight of one, and otherwise `weighted`.
};
/// This bit lies above those of any permutation's index.
constexpr std::uint32_t weighted = 1U << 16;

/// The field that a hopping term acts on. Each family adds its links to this.
struct Stencil {
  StencilTable table;
  const void* in;
  int blocks;  ///< The blocks of one vector: the number of sources times Ls.
  ConvergedSources converged;
  CacheHints hints;
};

/// Where the result of a Dslash goes. Each family says what stands between its hopping term and this.
struct Output {
  void* out;
  const void* x;          ///< A field that is added to the hopping term, with some factor. May be null.
  const FusedBlas* then;  ///< Runs on each block of the result, and must not write the input. May be null.
};

}  // namespace ql::abi
