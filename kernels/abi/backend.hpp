// The kernel ABI: the table that every back end fills, and the plain structs that all its families share.
//
// A kernel does a range of steps or vectors on the calling thread, or queues them on its device. It knows
// nothing of threads or ranks, allocates nothing and reports no error. Fields, plans, halos and sums are in the
// back end's own memory; argument structs, lists and coefficients are in the host's.
//
// A field is an array [vector][source][s][component] of complex vectors, whose lanes are lattice sites.
//
// These structs have no methods, so that no code is shared between objects built for different CPUs.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ql::abi {

constexpr int colours = QL_COLOURS;
/// Of a compressed link. Only in SU(3) do two rows give the rest by a cross product.
constexpr int fewest_rows = colours == 3 ? 2 : colours;
constexpr int spins = 4;
constexpr int max_lanes = 16;
/// Direction 2 mu steps forward along axis mu, and 2 mu + 1 backward.
constexpr int directions = 8;
/// xy, xz, xt, yz, yt, zt.
constexpr int planes = 6;

// Sizes in complex numbers.
constexpr int spinor_size = spins * colours;
constexpr int half_spinor_size = spinor_size / 2;
constexpr int matrix_size = colours * colours;
/// One Hermitian block per chirality: its real diagonal, two entries to a complex number, then its upper
/// triangle row by row.
constexpr int clover_block_size = half_spinor_size * half_spinor_size / 2;
constexpr int clover_size = 2 * clover_block_size;

/// How numbers are stored.
///
/// i16 is computed with in 32 bits. Each block of a field is a vector of float scales, then one vector of
/// 32-bit words per complex number. The real part is the scale times the word, and the imaginary part the scale
/// times the word shifted left by 16. So each has 16 bits, and the writer allows for the low ones when it
/// rounds.
enum class Precision { f64, f32, i16 };
constexpr int precisions = 3;

struct Range {
  std::int64_t begin, end;
};

// ---- Plans: where each vector finds its neighbours ----

struct Neighbour {
  std::int32_t vector;
  std::int32_t halo;          ///< Where the entries of Plan::halo_sites start, one per owner of the edge.
  std::uint16_t permutation;  ///< 0 if the neighbour is that vector as it stands.
  bool cold;                  ///< No recent step has read the vector.
};

/// What turns a vector into a neighbour: permute it, take remote lanes from the halo, apply boundary phases.
struct LanePermutation {
  std::uint8_t from[max_lanes];  ///< Lane l comes from lane from[l].
  std::uint8_t to[max_lanes];    ///< The inverse.
  std::int32_t first_owner;      ///< In Plan::selections: the lanes that each other rank supplies.
  std::int32_t owners;
  bool permutes;
  bool phased;  ///< Multiply by this edge's entry in Plan::phases.
};

/// Some lanes, which travel packed together. A sender packs lane index[i] into place i; a receiver fills each
/// lane l of the mask from place index[l].
struct Selection {
  std::uint8_t index[max_lanes];
  std::uint32_t mask;
  std::int32_t count;
};

struct StencilTable {
  const std::int32_t* vectors;  ///< What each step writes. The steps end with a spare one, to look ahead into.
  const Neighbour* neighbours;  ///< [step][leg]
  int neighbours_per_step;
  const LanePermutation* permutations;
  const void* phases;  ///< One complex vector per edge.
  const Selection* selections;
  /// A halo is a row of records [source][s][component] of packed lanes. This counts the sites before each.
  const std::int32_t* halo_sites;
  const void* halo;  ///< May be read up to halo_padding bytes past its end.
  bool float_halo;   ///< The halo of a 16-bit field has 32 bits.
};
constexpr std::size_t halo_padding = 128;

/// What the caches cannot hold anyway should not displace what they can.
struct CacheHints {
  bool prefetch;
  bool stream_links;
  bool stream_stores;
};

/// One record of a message.
struct FaceRecord {
  std::int32_t vector;
  std::int32_t selection;
  std::int32_t sites_before;
};

struct Pack {
  void* message;
  const void* field;
  const FaceRecord* records;
  const Selection* selections;
  int blocks;     ///< Per vector: sources times s.
  int projector;  ///< For half spinors: 1 - gamma_mu if 2 mu, and 1 + gamma_mu if 2 mu + 1.
  bool float_halo;
};

// ---- A back end ----

/// Pieces of whole vectors, at even steps in two fields.
struct Rows {
  void* to;
  const void* from;
  std::size_t to_step, from_step, bytes;
};

struct Device;

/// Each of these takes its turn among the kernels.
struct Memory {
  /// Aligned for any vector, and untouched. Null if there is no room.
  void* (*allocate)(std::size_t bytes);
  void (*release)(void* data, std::size_t bytes);
  /// Either side may be host memory, and is free again when this returns.
  void (*copy)(void* to, const void* from, std::size_t bytes);
  void (*copy_rows)(const Rows&, Range rows);
  void (*zero)(void* data, std::size_t bytes);
  /// Waits for all that is queued, and throws if anything has failed. No result is to be trusted before that.
  void (*fence)();
  /// Null for the host's own memory.
  const Device* device;
};

/// What a back end adds if the host cannot touch its memory. One thread passes it each range whole.
struct Device {
  /// Why there is none to use, or null.
  const char* (*missing)();
  struct Share {
    std::size_t memory, cache;
  };
  /// Before anything else. The first call takes a device for this process, by its place on the node. It throws
  /// if that fails.
  Share (*open)(int node_rank, int node_ranks);

  /// Host memory for copy_aside, which runs beside the kernels and does not wait for them.
  const Memory* staging;
  void (*copy_aside)(void* to, const void* from, std::size_t bytes);
  bool (*copied_aside)();

  /// Adds the copies of some sums to the first, in a fixed order.
  void (*add_copies)(double* first, int copies, std::int64_t stride);
};

// Each family of kernels has its header in kernels/abi.
struct BlasKernels;
struct WilsonKernels;
struct BrillouinKernels;
struct MobiusKernels;
struct StaggeredKernels;
struct CloverKernels;
struct LinkKernels;
struct ForceKernels;
struct MatrixKernels;
struct ProbeKernels;

struct Backend {
  const char* name;
  /// Powers of two. The narrower precisions have as many lanes as 64 bits, or twice as many.
  int lanes[precisions];
  /// Whether a complex vector is (re, im) pairs, rather than all real parts and then all imaginary ones.
  bool interleaved;
  const Memory* memory;
  const BlasKernels* blas;
  const WilsonKernels* wilson;
  const BrillouinKernels* brillouin;
  const MobiusKernels* mobius;
  const StaggeredKernels* staggered;
  const CloverKernels* clover;
  const LinkKernels* links;
  const ForceKernels* forces;     ///< May be null.
  const MatrixKernels* matrices;  ///< May be null.
  const ProbeKernels* probes;
};

}  // namespace ql::abi
