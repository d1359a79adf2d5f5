// The threads and launches of CUDA.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <string>

// Random123 runs on the device too.
#define R123_CUDA_DEVICE __host__ __device__

/// A name of the run-time without its prefix. HIP has the same names, and so shares driver.cpp.
#define QL_RUNTIME(name) cuda##name

namespace ql::vendor {

constexpr int threads_per_group = 32, threads_per_block = 128;
constexpr unsigned whole_warp = ~0U;
/// The most bytes of lists that travel among the arguments of a kernel.
constexpr std::size_t carried_bytes = 1536;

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

inline __host__ __device__ void wait_for_block() {
#if defined(__CUDA_ARCH__) || !defined(__CUDACC__)
  __syncthreads();
#endif
}

constexpr auto last_cache_size = cudaDevAttrL2CacheSize,
               most_block_memory = cudaDevAttrMaxSharedMemoryPerBlockOptin;
inline cudaError_t allocate_page_locked(void** data, std::size_t bytes) { return cudaMallocHost(data, bytes); }
inline cudaError_t release_page_locked(void* data) { return cudaFreeHost(data); }

constexpr auto moves_pages = cudaDevAttrConcurrentManagedAccess;
inline cudaError_t move(void* data, std::size_t bytes, int number, cudaStream_t stream) {
#if CUDART_VERSION >= 13000
  const cudaMemLocation to{number < 0 ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
                           number < 0 ? 0 : number};
  return cudaMemPrefetchAsync(data, bytes, to, 0, stream);
#else
  return cudaMemPrefetchAsync(data, bytes, number < 0 ? cudaCpuDeviceId : number, stream);
#endif
}

using PointerAttributes = cudaPointerAttributes;
inline auto type_of(const PointerAttributes& attributes) { return attributes.type; }
inline bool is_managed(const PointerAttributes& attributes) { return attributes.type == cudaMemoryTypeManaged; }

inline std::string blas_file() { return "libcublas.so." + std::to_string(CUDART_VERSION / 1000); }
constexpr const char *blas_create = "cublasCreate_v2", *blas_set_stream = "cublasSetStream_v2",
                     *blas_multiply = "cublasCgemmBatched";
/// CUBLAS_OP_N
constexpr int blas_as_stored = 0;

// driver.cpp defines these two.
cudaStream_t kernel_stream();
const char* failure_of(cudaError_t status);

template <int least_blocks, class Thread>
__global__ void __launch_bounds__(threads_per_block, least_blocks) run(const __grid_constant__ Thread thread) {
  extern __shared__ double2 block_memory[];
  thread(block_memory);
}

template <int least_blocks, class Thread>
const char* start(unsigned blocks, std::size_t block_bytes, const Thread& thread) {
  // A kernel must ask for more shared memory than this.
  constexpr std::size_t granted_unasked = 48 << 10;
  if (block_bytes > granted_unasked)
    if (const char* const failure = failure_of(cudaFuncSetAttribute(run<least_blocks, Thread>,
                                                                    cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                                    static_cast<int>(block_bytes))))
      return failure;
  cudaLaunchConfig_t config{};
  config.dynamicSmemBytes = block_bytes;
  config.gridDim = dim3(blocks);
  config.blockDim = dim3(threads_per_block);
  config.stream = kernel_stream();
  return failure_of(cudaLaunchKernelEx(&config, run<least_blocks, Thread>, thread));
}

}  // namespace ql::vendor
