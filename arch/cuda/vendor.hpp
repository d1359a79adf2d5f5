// The threads and launches of CUDA.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

// Random123 runs on the device too.
#define R123_CUDA_DEVICE __host__ __device__

/// A name of the run-time without its prefix. HIP has the same names, and so shares driver.cpp.
#define QL_RUNTIME(name) cuda##name

namespace ql::vendor {

constexpr int threads_per_group = 32, threads_per_block = 128;
constexpr unsigned whole_warp = ~0U;

inline __host__ __device__ unsigned thread_in_block() { return threadIdx.x; }
inline __host__ __device__ unsigned block() { return blockIdx.x; }

template <class Real>
__device__ Real shuffle(Real value, int from) {
  return __shfl_sync(whole_warp, value, from);
}
template <class Real>
__device__ std::uint64_t threads_above(Real value, double bound) {
  return __ballot_sync(whole_warp, value > bound);
}

template <class Real>
__device__ void store_streaming(Real* to, Real value) {
  __stcs(to, value);
}

template <class T>
__device__ T& block_memory() {
  __shared__ T memory;
  return memory;
}

constexpr auto last_cache_size = cudaDevAttrL2CacheSize;
inline cudaError_t allocate_page_locked(void** data, std::size_t bytes) { return cudaMallocHost(data, bytes); }
inline cudaError_t release_page_locked(void* data) { return cudaFreeHost(data); }

// driver.cpp defines these two.
cudaStream_t kernel_stream();
const char* failure_of(cudaError_t status);

template <int least_blocks, class Thread>
__global__ void __launch_bounds__(threads_per_block, least_blocks) run(const __grid_constant__ Thread thread) {
  thread();
}

template <int least_blocks, class Thread>
const char* start(unsigned blocks, const Thread& thread) {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(blocks);
  config.blockDim = dim3(threads_per_block);
  config.stream = kernel_stream();
  return failure_of(cudaLaunchKernelEx(&config, run<least_blocks, Thread>, thread));
}

}  // namespace ql::vendor
