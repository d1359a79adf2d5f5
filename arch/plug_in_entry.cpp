// The only symbol that a plug-in exports. arch/gpu_backends.cpp looks it up.
#include <string_view>

#include "kernels/abi/backend.hpp"

namespace ql::arch::QL_TARGET {

extern const abi::Backend backend;

/// The kernel ABI is not stable, so a library of another version or number of colours gets null.
extern "C" [[gnu::visibility("default")]] const abi::Backend* quarkline_backend(const char* version,
                                                                                int colours) {
  return std::string_view(version) == QL_VERSION && colours == abi::colours ? &backend : nullptr;
}

}  // namespace ql::arch::QL_TARGET
