// The threads and launches of HIP, on AMD's GPUs with wavefronts of 64 threads.
#pragma once

#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <stdexcept>

// Random123 does not know HIP. The standard headers that it needs are above, and so keep their own
// declarations.
#define R123_USE_SSE 0
#pragma clang force_cuda_host_device begin
#include <Random123/philox.h>
#pragma clang force_cuda_host_device end

#define QL_RUNTIME(name) hip##name

#ifdef __HIP_DEVICE_COMPILE__
// Clang would copy every constant table to the device, where the functions that it lists do not exist.
#define QL_KERNELS_ONLY
#ifndef __GFX9__
#error "The hip back end needs wavefronts of 64 threads, as the gfx9 family has."
#endif
#endif

namespace ql::vendor {

constexpr int threads_per_group = 64, threads_per_block = 128;

inline __device__ unsigned thread_in_block() { return threadIdx.x; }
inline __device__ unsigned block() { return blockIdx.x; }

template <class Real>
__device__ Real shuffle(Real value, int from) {
  return __shfl(value, from);
}
template <class Real>
__device__ std::uint64_t threads_above(Real value, double bound) {
  return __ballot(value > bound);
}

template <class Real>
__device__ void store_streaming(Real* to, Real value) {
  __builtin_nontemporal_store(value, to);
}

template <class T>
__device__ T& block_memory() {
  __shared__ T memory;
  return memory;
}

constexpr auto last_cache_size = hipDeviceAttributeL2CacheSize;
inline hipError_t allocate_page_locked(void** data, std::size_t bytes) { return hipHostMalloc(data, bytes); }
inline hipError_t release_page_locked(void* data) { return hipHostFree(data); }

// arch/cuda/driver.cpp defines these two.
hipStream_t kernel_stream();
const char* failure_of(hipError_t status);

template <class Thread>
__global__ void __launch_bounds__(threads_per_block) run(const Thread thread) {
  thread();
}

/// The limits on the registers are chosen for NVIDIA's GPUs, and are not used here.
template <int /*least_blocks*/, class Thread>
const char* start(unsigned blocks, Thread thread) {
  void* arguments[] = {&thread};
  return failure_of(hipLaunchKernel(reinterpret_cast<const void*>(run<Thread>), dim3(blocks),
                                    dim3(threads_per_block), arguments, 0, kernel_stream()));
}

}  // namespace ql::vendor
