// The site kernels on a GPU, where each thread takes one site.
#include "arch/gpu/launch.hpp"

// The vendor's settings for Random123 must come first.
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

struct OnGpu {
  template <auto work, class Arguments>
  static void run(const Arguments& args, const abi::SiteMap& map, const abi::Sums& sums, abi::Range vectors) {
    Queue queue;
    launch<at_site<work, Arguments>, 1>(queue, AtSites<Arguments>{args, map, sums}, vectors);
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

}  // namespace ql::arch::QL_TARGET
