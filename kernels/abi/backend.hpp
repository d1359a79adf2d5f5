// The kernel ABI: the table that every back end fills, and the plain structs that all kernels share.
//
// A kernel works through a range of steps or vectors on the calling thread, or queues them on its device. It
// knows nothing of threads or ranks, allocates nothing and reports no error. Fields, stencil tables, halos and
// sums are in the back end's own memory. Argument structs, lists and coefficients are in the CPU's memory.
//
// A field is an array [vector][source][s][component] of complex vectors, whose lanes are lattice sites. The
// components of one source at one s are called a block. A block is a spinor, for example.
//
// These structs have no methods, so that no code is shared between objects built for different CPUs.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ql::abi {

constexpr int colours = QL_COLOURS;
/// The rows of a compressed link. Only in SU(3) do two rows give the rest by a cross product.
constexpr int fewest_rows = colours == 3 ? 2 : colours;
constexpr int spins = 4;
/// Direction 2 mu steps forward along axis mu, and 2 mu + 1 backward.
constexpr int directions = 8;
/// The planes are in the order xy, xz, xt, yz, yt, zt.
constexpr int planes = 6;

// Sizes in complex numbers.
constexpr int spinor_size = spins * colours;
constexpr int half_spinor_size = spinor_size / 2;
constexpr int matrix_size = colours * colours;
/// A clover term has one Hermitian block for each chirality. A block is stored as its real diagonal, with two
/// entries in each complex number, followed by its upper triangle row by row.
constexpr int clover_block_size = half_spinor_size * half_spinor_size / 2;
constexpr int clover_size = 2 * clover_block_size;

/// How numbers are stored.
///
/// Arithmetic on i16 fields is done in 32 bits. Each block of such a field is a vector of float scales,
/// followed by one vector of 32-bit words for each complex number. The real part is the scale times the word,
/// and the imaginary part is the scale times the word shifted left by 16. The low half of the word thus adds a
/// little to the real part, which the writer allows for when it rounds.
enum class Precision { f64, f32, i16 };
constexpr int precisions = 3;

struct Range {
  std::int64_t begin, end;
};

/// A kernel may read a whole vector where a halo holds only a few lanes.
constexpr std::size_t halo_padding = 512;

/// A set of lanes, with one bit for each. Its width is the only limit on a back end's lane count.
using LaneMask = std::uint64_t;

// ---- A back end ----

/// Equally spaced pieces of one field, to be copied to equally spaced places in another.
struct Rows {
  void* to;
  const void* from;
  std::size_t to_step, from_step, bytes;
};

/// How the values that different sites report become one. `largest` may be used only for values that are not
/// negative.
enum class Joining { sum, largest };

/// Shared memory is that which a run-time moves between the CPU and the device when either touches it.
enum class Holder { cpu, shared, device, another_device };

struct Device;
struct Quotients;
struct Totals;

/// A back end's memory. Copies are queued in order with the kernels.
struct Memory {
  /// Returns untouched memory that is aligned for any vector, or null if there is no room.
  void* (*allocate)(std::size_t bytes);
  void (*release)(void* data, std::size_t bytes);
  /// Either side may be in the CPU's memory, which is free for other use when this returns.
  void (*copy)(void* to, const void* from, std::size_t bytes);
  /// The same without waiting, for sides that are both in this memory or its staging memory.
  void (*queue_copy)(void* to, const void* from, std::size_t bytes);
  void (*copy_rows)(const Rows&, Range rows);
  void (*zero)(void* data, std::size_t bytes);
  /// Waits for all that is queued, and throws if anything has failed. No result is to be trusted before that.
  void (*fence)();
  /// Null if this is the CPU's own memory.
  const Device* device;
};

/// The further functions that a back end supplies if the CPU cannot access its memory. The kernels of such a
/// back end are called by a single CPU thread, which passes each range undivided.
struct Device {
  /// Returns the reason why no device can be used, or null if one can.
  const char* (*missing)();
  struct Share {
    std::size_t memory, cache;
  };
  /// Must be called before anything else. The first call chooses a device by the process's place on the node,
  /// and throws if that fails.
  Share (*open)(int node_rank, int node_ranks);

  /// The memory for fields. If they outgrow the device, those least recently used wait in the CPU's memory.
  /// Their addresses do not change.
  const Memory* fields;
  /// Returns how many of so many further bytes would find no room on the device.
  std::size_t (*shortfall)(std::size_t bytes);

  /// Says where an application's array lies.
  Holder (*holder_of)(const void* data);
  /// Waits for the application's own work on the device, as far as the run-time can.
  void (*wait_for_application)();

  /// Whether the memory is CUDA's, which some MPI libraries can read.
  bool is_cuda;
  /// CPU memory that the device can read and write while the CPU does other work.
  const Memory* staging;
  /// This copy runs at the same time as the kernels, and does not wait for them.
  void (*copy_aside)(void* to, const void* from, std::size_t bytes);
  bool (*copied_aside)();
  /// Marks the end of the kernels that are now queued. The CPU can then ask whether those have finished,
  /// however many more it has queued since.
  void (*mark)();
  bool (*has_passed_mark)();

  void (*total)(const Totals&, Range sums);
  /// Lets a sum feed the next kernel before the CPU has read it.
  void (*divide)(const Quotients&, Range sources);
};

// Each family of kernels has its header in kernels/abi.
struct BlasKernels;
struct WilsonKernels;
struct BrillouinKernels;
struct MobiusKernels;
struct StaggeredKernels;
struct CloverKernels;
struct TemporalGaugeKernels;
struct LinkKernels;
struct ForceKernels;
struct MatrixKernels;
struct MeasureKernels;
struct SiteKernels;
struct LayoutKernels;
struct ProbeKernels;

struct Backend {
  const char* name;
  /// Each lane count is a power of two. The narrower precisions have as many lanes as 64 bits, or twice as
  /// many.
  int lanes[precisions];
  /// Whether a complex vector is (re, im) pairs, rather than all real parts and then all imaginary ones.
  bool interleaved;
  /// The complex numbers of one lane that a load takes. kernels/simd/side_by_side.hpp says where they lie.
  int numbers_per_load[precisions];
  const Memory* memory;
  const BlasKernels* blas;
  const WilsonKernels* wilson;
  /// The same kernels for two flavours that mix. There is no substitution among them.
  const WilsonKernels* doublet;
  const BrillouinKernels* brillouin;
  const MobiusKernels* mobius;
  const StaggeredKernels* staggered;
  const CloverKernels* clover;
  const TemporalGaugeKernels* temporal_gauge;  ///< May be null.
  const LinkKernels* links;
  const ForceKernels* forces;
  const MatrixKernels* matrices;
  const MeasureKernels* measure;
  const SiteKernels* sites;
  const LayoutKernels* layout;
  const ProbeKernels* probes;
};

}  // namespace ql::abi
