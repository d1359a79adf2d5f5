#include "arch/cpu_sites.hpp"

#include <zlib.h>

#include "kernels/sites/layout.hpp"
#include "kernels/sites/table.hpp"

namespace ql::arch {
namespace {

using namespace kernels;

struct OnCpu {
  template <auto work, class Arguments>
  static void run(const Arguments& args, const abi::SiteMap& map, const abi::Sums& sums, abi::Range vectors) {
    for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
      for (int lane = 0; lane < map.live_lanes; ++lane) work(args, Site(map, vector, lane, &sums));
  }

  template <auto work, class Arguments>
  static void run_items(const Arguments& args, abi::Range items) {
    for (std::int64_t item = items.begin; item < items.end; ++item) work(args, item);
  }

  static std::uint32_t crc32(const std::uint8_t* bytes, unsigned count) { return ::crc32(0, bytes, count); }
};

}  // namespace

constinit const abi::SiteKernels cpu_sites = site_kernels<OnCpu>();

constinit const abi::LayoutKernels cpu_layout = layout_kernels<OnCpu>();

}  // namespace ql::arch
