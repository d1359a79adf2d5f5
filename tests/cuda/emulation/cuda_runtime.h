// As much of CUDA as the cuda back end uses, so that it compiles for the host and runs there lane by lane.
//
// It is as unforgiving as the documentation allows. Work waits in its stream until the host waits for it, fresh
// memory holds NaN, and the host faults if it touches the device's memory. A kernel faults if it touches
// managed memory that has not been moved to the device, where a real one would only be slow.
#pragma once

#include <math.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>

// No real version has this number, so the stand-in for cuBLAS is the only library that fits.
#define CUDART_VERSION 99000

#define __global__
#define __device__
#define __host__
// Blocks run one after another.
#define __shared__
#define __grid_constant__
#define __launch_bounds__(threads, blocks)

struct dim3 {
  dim3(unsigned size = 1) : x(size) {}
  unsigned x;
};
struct alignas(16) double2 {
  double x, y;
};
inline thread_local dim3 threadIdx, blockIdx;

enum cudaError_t {
  cudaSuccess,
  cudaErrorMemoryAllocation,
  cudaErrorNotReady,
  cudaErrorInvalidValue,
  cudaErrorLaunchFailure
};
enum {
  cudaStreamNonBlocking = 1,
  cudaEventDisableTiming,
  cudaMemcpyDefault,
  cudaMemAttachGlobal,
  cudaDevAttrConcurrentManagedAccess,
  cudaDevAttrL2CacheSize,
  cudaDevAttrMaxSharedMemoryPerBlockOptin,
  cudaFuncAttributeMaxDynamicSharedMemorySize
};
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
struct cudaPointerAttributes {
  cudaMemoryType type;
  int device;
};
enum cudaMemLocationType { cudaMemLocationTypeDevice, cudaMemLocationTypeHost };
struct cudaMemLocation {
  cudaMemLocationType type;
  int id;
};
using cudaStream_t = struct EmulatedStream*;
using cudaEvent_t = struct EmulatedEvent*;

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  std::size_t dynamicSmemBytes;
  cudaStream_t stream;
};

namespace ql::test::gpu {

constexpr unsigned warp = 32;
constexpr std::size_t most_shared = 128 << 10;

/// What the CPU has asked of the device. An upload or a download is a copy between the two. A wait blocks the
/// CPU until a stream is empty.
struct Counts {
  long launches = 0, memsets = 0, waits = 0, allocations = 0, uploads = 0, downloads = 0, copied_bytes = 0;
  long evictions = 0, vendor_products = 0;
};
Counts& counts();

/// The memory of the device, which a test may lower before the first lattice is made.
std::size_t& capacity();

/// The one that this thread has chosen.
int current_device();
/// Makes the next kernel fail, and with it all that follows.
void break_down();

/// The shared memory that each kernel may have.
std::size_t& shared_limit(const void* kernel);
cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel, std::function<void()> thread);
/// Waits for the other threads of a warp, which `members` must name. Returns the values of all.
const std::uint64_t* meet(unsigned members, std::uint64_t value);

}  // namespace ql::test::gpu

template <class... Args>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Args...), const Args&... args) {
  return ql::test::gpu::launch(*config, reinterpret_cast<const void*>(kernel), [=] { kernel(args...); });
}

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, int /*attribute*/, std::size_t bytes) {
  if (bytes > ql::test::gpu::most_shared) return cudaErrorInvalidValue;
  ql::test::gpu::shared_limit(reinterpret_cast<const void*>(kernel)) = bytes;
  return cudaSuccess;
}

template <class Real>
Real __shfl_sync(unsigned members, Real value, int from) {
  return static_cast<Real>(std::bit_cast<double>(
      ql::test::gpu::meet(members, std::bit_cast<std::uint64_t>(double{value}))[from % ql::test::gpu::warp]));
}
unsigned __ballot_sync(unsigned members, bool holds);
void __syncthreads();

const char* cudaGetErrorString(cudaError_t status);
cudaError_t cudaGetLastError();
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaSetDevice(int number);
cudaError_t cudaDeviceGetAttribute(int* value, int attribute, int number);
cudaError_t cudaMemGetInfo(std::size_t* unused, std::size_t* bytes);

cudaError_t cudaMalloc(void** data, std::size_t bytes);
cudaError_t cudaMallocManaged(void** data, std::size_t bytes, unsigned flags);
cudaError_t cudaMemPrefetchAsync(void* data, std::size_t bytes, cudaMemLocation to, unsigned flags,
                                 cudaStream_t stream);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* data);
cudaError_t cudaMallocHost(void** data, std::size_t bytes);
cudaError_t cudaFree(void* data);
cudaError_t cudaFreeHost(void* data);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaStreamQuery(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, int kind, cudaStream_t stream);
cudaError_t cudaMemsetAsync(void* data, int value, std::size_t bytes, cudaStream_t stream);
