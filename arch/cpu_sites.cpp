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

  static std::uint32_t crc32(const std::uint8_t* bytes, unsigned count) { return ::crc32(0, bytes, count); }
};

/// Chooses the kernel for the precision of the application's array.
template <auto for_doubles, auto for_floats, class Arguments>
void by_array(const Arguments& args, const abi::SiteMap& map, const abi::Sums& sums, abi::Range vectors) {
  if (args.array.has_floats) return OnCpu::run<for_floats>(args, map, sums, vectors);
  OnCpu::run<for_doubles>(args, map, sums, vectors);
}

template <Way way, class Ours>
constexpr abi::SiteKernel<abi::CopySpinors> spinor_kernel =
    by_array<copy_spinors<way, Ours, double>, copy_spinors<way, Ours, float>>;

}  // namespace

constinit const abi::SiteKernels cpu_sites = site_kernels<OnCpu>();

constinit const abi::LayoutKernels cpu_layout{
    .import_spinors = {spinor_kernel<Way::in, double>, spinor_kernel<Way::in, float>, nullptr},
    .export_spinors = {spinor_kernel<Way::out, double>, spinor_kernel<Way::out, float>, nullptr},
    .import_links = by_array<copy_links<Way::in, double>, copy_links<Way::in, float>>,
    .export_links = by_array<copy_links<Way::out, double>, copy_links<Way::out, float>>,
};

}  // namespace ql::arch
