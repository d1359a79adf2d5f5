// The threads of an emulated kernel.
#pragma once

#include <cuda_runtime.h>

namespace ql::test::gpu {

/// One warp after another, the last first. Each thread runs alone until it must meet the others. False if
/// those of a warp did not all come to a meeting.
bool run_threads(const cudaLaunchConfig_t& config, const std::function<void()>& thread);

}  // namespace ql::test::gpu
