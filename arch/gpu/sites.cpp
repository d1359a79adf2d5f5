// The site and layout kernels on a GPU, where each thread takes one site.
#include "arch/gpu/launch.hpp"

// The vendor's settings for Random123 must come first.
#include "kernels/sites/layout.hpp"
#include "kernels/sites/table.hpp"

namespace ql::arch::QL_TARGET {
namespace {

template <class Arguments>
struct AtSites {
  Arguments args;
  abi::SiteMap map;
  abi::Sums sums;
};

template <auto work, class Arguments>
inline QL_INLINE void at_site(const AtSites<Arguments>& all, std::int64_t vector, int /*item*/) {
  if (Thread::lane() >= all.map.live_lanes) return;
  work(all.args, Site(all.map, vector, Thread::lane(), &all.sums));
}

template <class Arguments>
struct AtItems {
  Arguments args;
  abi::Range items;
};

template <auto work, class Arguments>
inline QL_INLINE void at_item(const AtItems<Arguments>& all, std::int64_t group, int /*item*/) {
  const std::int64_t item = all.items.begin + group * threads_per_group + Thread::lane();
  if (item < all.items.end) work(all.args, item);
}

/// Only the layout kernels have tables in the CPU's memory.
template <class Arguments>
void upload_tables([[maybe_unused]] Queue& queue, Arguments& args, [[maybe_unused]] const abi::SiteMap& map) {
  if constexpr (requires { args.array; }) {
    args.array.blocks = queue.upload(args.array.blocks, args.array.block_count);
    args.array.offsets = queue.upload(args.array.offsets, args.array.offset_count);
    args.array.line_count = 0;
  }
  if constexpr (std::is_same_v<Arguments, abi::CopySpinors>)
    for (int axis = 0; axis < abi::axes; ++axis)
      if (args.phases[axis] != nullptr)
        args.phases[axis] = queue.upload(args.phases[axis], 2 * map.local[axis]);
}

struct OnGpu {
  template <auto work, class Arguments>
  static void run(const Arguments& args, const abi::SiteMap& map, const abi::Sums& sums, abi::Range vectors) {
    Queue queue;
    AtSites<Arguments> all{args, map, sums};
    upload_tables(queue, all.args, map);
    launch<at_site<work, Arguments>, 1>(queue, all, vectors);
  }

  template <auto work, class Arguments>
  static void run_items(const Arguments& args, abi::Range items) {
    Queue queue;
    const std::int64_t groups = (items.end - items.begin + threads_per_group - 1) / threads_per_group;
    launch<at_item<work, Arguments>, 1>(queue, AtItems<Arguments>{args, items}, abi::Range{0, groups});
  }

  /// The CRC-32 of zlib, which a GPU cannot call.
  static QL_INLINE std::uint32_t crc32(const std::uint8_t* bytes, unsigned count) {
    std::uint32_t crc = ~0U;
    for (unsigned i = 0; i < count; ++i) {
      crc ^= bytes[i];
      for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ ((crc & 1) != 0 ? 0xedb88320U : 0);
    }
    return ~crc;
  }
};

}  // namespace

constinit const abi::SiteKernels sites = site_kernels<OnGpu>();
constinit const abi::LayoutKernels layout = layout_kernels<OnGpu>();

}  // namespace ql::arch::QL_TARGET
