#include "arch/backends.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/prctl.h>

#include <algorithm>

#include "arch/gpu_backends.hpp"
#include "base/error.hpp"

namespace ql {

// clang-format off
namespace arch::avx512 { extern const abi::Backend backend; }
namespace arch::avx2 { extern const abi::Backend backend; }
namespace arch::sve512 { extern const abi::Backend backend; }
namespace arch::sve256 { extern const abi::Backend backend; }
namespace arch::neon { extern const abi::Backend backend; }
namespace arch::scalar { extern const abi::Backend backend; }
namespace arch::qpx { extern const abi::Backend backend; }
// clang-format on

std::span<const Target> targets() {
  static const std::vector<Target> all = [] {
    std::vector<Target> list;
#ifdef __x86_64__
    // These read XCR0 as well as CPUID, so they are false where the system does not save the wide registers.
    __builtin_cpu_init();
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    list.push_back({&arch::avx512::backend, avx2 && __builtin_cpu_supports("avx512f"), "AVX-512F"});
    list.push_back({&arch::avx2::backend, avx2, "AVX2 and FMA"});
#elif defined(__aarch64__)
    // The call fails without SVE. Threads inherit their vector length.
    const int setting = prctl(PR_SVE_GET_VL, 0L, 0L, 0L, 0L);
    const int sve_bits = setting < 0 ? 0 : 8 * (setting & PR_SVE_VL_LEN_MASK);
    list.push_back({sve_bits == 512 ? &arch::sve512::backend : &arch::sve256::backend,
                    sve_bits == 256 || sve_bits == 512, "SVE with vectors of 256 or 512 bits"});
    list.push_back({&arch::neon::backend, true, {}});
#endif
    list.push_back({&arch::scalar::backend, true, {}});
    list.push_back({&arch::qpx::backend, true, {}});
    return list;
  }();
  return all;
}

std::vector<std::string_view> usable_backends() {
  std::vector<std::string_view> names;
  for (const Target& target : targets())
    if (target.usable) names.emplace_back(target.backend->name);
  for (const std::string_view name : gpu_backend_names)
    if (gpu_backend(name).backend != nullptr) names.push_back(name);
  return names;
}

const abi::Backend& choose_backend(std::string_view name) {
  std::string obstacle = "is not in this build";
  for (const Target& target : targets()) {
    if (target.usable && (name == target.backend->name || name == "auto")) return *target.backend;
    if (name == target.backend->name) obstacle = fmt::format("needs {}, which this CPU lacks", target.needs);
  }
  if (std::ranges::count(gpu_backend_names, name) > 0) {
    const GpuBackend found = gpu_backend(name);
    if (found.backend != nullptr) return *found.backend;
    obstacle = found.obstacle;
  }
  fail(Status::unsupported, "backend={} {}; usable here: {}", name, obstacle,
       fmt::join(usable_backends(), ", "));
}

bool non_temporal_prefetch_pays() {
#ifdef __x86_64__
  // The hint is known to pay on Zen 5, the first AMD core with AVX-512 after family 19h. On Zen 4 it costs up
  // to a third.
  return __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512f") && !__builtin_cpu_is("amdfam19h");
#else
  return false;
#endif
}

}  // namespace ql
