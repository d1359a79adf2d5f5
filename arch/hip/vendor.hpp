// The threads and launches of HIP, on AMD's GPUs with wavefronts of 64 threads.
#pragma once

#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>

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
/// The most bytes of lists that travel among the arguments of a kernel.
constexpr std::size_t carried_bytes = 1536;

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

inline __device__ void wait_for_block() { __syncthreads(); }

constexpr auto last_cache_size = hipDeviceAttributeL2CacheSize,
               most_block_memory = hipDeviceAttributeMaxSharedMemoryPerBlock;
inline hipError_t allocate_page_locked(void** data, std::size_t bytes) { return hipHostMalloc(data, bytes); }
inline hipError_t release_page_locked(void* data) { return hipHostFree(data); }

/// This attribute needs HSA_XNACK=1. Without that, managed memory would stay with the CPU.
constexpr auto moves_pages = hipDeviceAttributePageableMemoryAccess;
inline hipError_t move(void* data, std::size_t bytes, int number, hipStream_t stream) {
  return hipMemPrefetchAsync(data, bytes, number < 0 ? hipCpuDeviceId : number, stream);
}

using PointerAttributes = hipPointerAttribute_t;
inline auto type_of(const PointerAttributes& attributes) {
#if HIP_VERSION_MAJOR >= 6
  return attributes.type;
#else
  return attributes.memoryType;
#endif
}
inline bool is_managed(const PointerAttributes& attributes) { return attributes.isManaged != 0; }

inline std::string blas_file() { return "libhipblas.so"; }
constexpr const char *blas_create = "hipblasCreate", *blas_set_stream = "hipblasSetStream",
                     *blas_multiply = "hipblasCgemmBatched";
/// HIPBLAS_OP_N
constexpr int blas_as_stored = 111;

// arch/cuda/driver.cpp defines these two.
hipStream_t kernel_stream();
const char* failure_of(hipError_t status);

template <class Thread>
__global__ void __launch_bounds__(threads_per_block) run(const Thread /*thread*/) {
  extern __shared__ double2 block_memory[];
#ifdef __HIP_DEVICE_COMPILE__
  // The argument is read where it lies. Taking its address by name would copy it for each thread.
  (*(const Thread*)__builtin_amdgcn_kernarg_segment_ptr())(block_memory);
#endif
}

/// The limits on the registers are chosen for NVIDIA's GPUs, and are not used here.
template <int /*least_blocks*/, class Thread>
const char* start(unsigned blocks, std::size_t block_bytes, Thread thread) {
  void* arguments[] = {&thread};
  return failure_of(hipLaunchKernel(reinterpret_cast<const void*>(run<Thread>), dim3(blocks),
                                    dim3(threads_per_block), arguments, block_bytes, kernel_stream()));
}

}  // namespace ql::vendor
