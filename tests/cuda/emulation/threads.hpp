// The threads of an emulated kernel.
#pragma once

#include <cuda_runtime.h>

namespace ql::test::gpu {

/// Runs one block after another, the last first. Each warp runs alone until it must wait for its block, and
/// each thread until it must meet its warp. Returns false if some threads did not come to a meeting, or if they
/// wrote past their shared memory.
bool run_threads(const cudaLaunchConfig_t& config, const std::function<void()>& thread);

}  // namespace ql::test::gpu
