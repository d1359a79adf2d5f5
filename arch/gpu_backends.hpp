// The back ends for GPUs. `cuda` is part of the library, because its run-time is a static one. `hip` and `sycl`
// are plug-ins, so that the library loads where their run-times are missing.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "kernels/abi/backend.hpp"

namespace ql {

inline constexpr std::array<std::string_view, 3> gpu_backend_names{"cuda", "hip", "sycl"};

struct GpuBackend {
  /// Null if the back end cannot be used.
  const abi::Backend* backend;
  /// The reason for that, as the end of a sentence that begins with the back end's name.
  std::string obstacle;
};

/// Loads the back end with one of these names, and asks it for a device. The first call for a name takes a
/// while.
GpuBackend gpu_backend(std::string_view name);

}  // namespace ql
