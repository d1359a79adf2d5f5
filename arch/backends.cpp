#include "arch/backends.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"

namespace ql {

// clang-format off
namespace arch::avx512 { extern const abi::Backend backend; }
namespace arch::avx2 { extern const abi::Backend backend; }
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
  return names;
}

const abi::Backend& choose_backend(std::string_view name) {
  for (const Target& target : targets()) {
    if (target.usable && (name == "auto" || name == target.backend->name)) return *target.backend;
    if (name == target.backend->name)
      fail(Status::unsupported, "backend={} needs {}, which this CPU lacks; usable here: {}", name,
           target.needs, fmt::join(usable_backends(), ", "));
  }
  fail(Status::unsupported, "backend={} is not in this build; usable here: {}", name,
       fmt::join(usable_backends(), ", "));
}

bool non_temporal_prefetch_pays() {
#ifdef __x86_64__
  // It is known to on Zen 5, the first AMD core with AVX-512 after family 19h. On Zen 4 it costs up to a third.
  return __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512f") && !__builtin_cpu_is("amdfam19h");
#else
  return false;
#endif
}

}  // namespace ql
