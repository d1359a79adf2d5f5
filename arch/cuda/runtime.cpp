#include "arch/cuda/runtime.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/error.hpp"

namespace ql::arch::cuda {
namespace {

/// The bytes that one Queue may upload for its kernels' lists. The coefficients of one term take at most 64
/// KiB.
constexpr std::size_t most_uploaded = std::size_t{8} << 20;

/// The state of this process's GPU. It is kept until the process ends, so that fields can be freed at any time.
struct Gpu {
  std::mutex mutex;
  bool is_open = false;
  int number = 0;
  abi::Device::Share share{};
  cudaStream_t kernels = nullptr, aside = nullptr;
  /// The first failure. No field can be trusted after it, so it is never cleared.
  cudaError_t failure = cudaSuccess;

  /// Lists are written to page-locked memory, and copied to the same place on the device.
  std::byte *lists_on_cpu = nullptr, *lists = nullptr;
  std::size_t written = 0, copied = 0;
} gpu;

void require(cudaError_t status, const char* what) {
  if (status != cudaSuccess)
    fail(status == cudaErrorMemoryAllocation ? Status::out_of_memory : Status::internal_error,
         "backend=cuda: GPU {} {}: {}", gpu.number, what, cudaGetErrorString(status));
}

const char* missing() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  return status != cudaSuccess ? cudaGetErrorString(status) : nullptr;
}

abi::Device::Share open(int node_rank, int node_ranks) {
  const std::scoped_lock turn(gpu.mutex);
  if (gpu.is_open) return gpu.share;
  const auto started = [](cudaError_t status) { require(status, "cannot be opened"); };
  int count = 0;
  started(cudaGetDeviceCount(&count));
  gpu.number = node_rank % count;
  started(cudaSetDevice(gpu.number));
  // An application's own work on the default stream must not delay these two streams.
  for (cudaStream_t* stream : {&gpu.kernels, &gpu.aside})
    if (*stream == nullptr) started(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking));
  if (gpu.lists_on_cpu == nullptr) started(cudaMallocHost(&gpu.lists_on_cpu, 2 * most_uploaded));
  if (gpu.lists == nullptr) started(cudaMalloc(&gpu.lists, 2 * most_uploaded));
  std::size_t unused = 0;
  std::size_t bytes = 0;
  int cache = 0;
  started(cudaMemGetInfo(&unused, &bytes));
  started(cudaDeviceGetAttribute(&cache, cudaDevAttrL2CacheSize, gpu.number));
  gpu.share = {bytes / ((node_ranks + count - 1) / count), static_cast<std::size_t>(cache)};
  gpu.is_open = true;
  return gpu.share;
}

template <cudaError_t (*cuda_malloc)(void**, std::size_t)>
void* allocate(std::size_t bytes) {
  Queue queue;
  void* data = nullptr;
  const cudaError_t status = cuda_malloc(&data, std::max<std::size_t>(bytes, 1));
  if (status != cudaErrorMemoryAllocation) queue.note(status);
  // Clear CUDA's last error, so that the application does not take it for an error of its own.
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess ? data : nullptr;
}

template <cudaError_t (*cuda_free)(void*)>
void release(void* data, std::size_t /*bytes*/) {
  Queue queue;
  queue.note(cudaStreamSynchronize(queue.stream()));
  queue.note(cudaStreamSynchronize(gpu.aside));
  queue.note(cuda_free(data));
}

void fence() {
  Queue queue;
  queue.note(cudaStreamSynchronize(queue.stream()));
  require(gpu.failure, "has failed");
}

bool copied_aside() {
  Queue queue;
  const cudaError_t status = cudaStreamQuery(gpu.aside);
  if (status == cudaErrorNotReady) return false;
  queue.note(status);
  require(gpu.failure, "has failed");
  return true;
}

constinit const abi::Memory page_locked{
    .allocate = allocate<cudaMallocHost>,
    .release = release<cudaFreeHost>,
    .copy = [](void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); },
    .copy_rows = nullptr,
    .zero = [](void* data, std::size_t bytes) { std::memset(data, 0, bytes); },
    .fence = [] {},
    .device = nullptr,
};

constinit const abi::Device device{
    .missing = missing,
    .open = open,
    .staging = &page_locked,
    .copy_aside =
        [](void* to, const void* from, std::size_t bytes) {
          Queue queue;
          queue.note(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu.aside));
        },
    .copied_aside = copied_aside,
    .join_copies = join_copies,
    .add_lanes = add_lanes,
    .divide = queue_quotients,
};

}  // namespace

constinit const abi::Memory memory{
    .allocate = allocate<cudaMalloc>,
    .release = release<cudaFree>,
    .copy =
        [](void* to, const void* from, std::size_t bytes) {
          Queue queue;
          queue.note(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue.stream()));
          queue.note(cudaStreamSynchronize(queue.stream()));
        },
    .copy_rows = copy_rows,
    .zero =
        [](void* data, std::size_t bytes) {
          Queue queue;
          queue.note(cudaMemsetAsync(data, 0, bytes, queue.stream()));
        },
    .fence = fence,
    .device = &device,
};

Queue::Queue() : turn_(gpu.mutex) {
  note(cudaSetDevice(gpu.number));
  if (gpu.written <= most_uploaded) return;
  note(cudaStreamSynchronize(stream()));
  gpu.written = gpu.copied = 0;
}

void Queue::note(cudaError_t status) {
  if (gpu.failure == cudaSuccess) gpu.failure = status;
}

cudaStream_t Queue::stream() {
  if (gpu.copied < gpu.written)
    note(cudaMemcpyAsync(gpu.lists + gpu.copied, gpu.lists_on_cpu + gpu.copied, gpu.written - gpu.copied,
                         cudaMemcpyDefault, gpu.kernels));
  gpu.copied = gpu.written;
  return gpu.kernels;
}

const void* Queue::upload_bytes(const void* data, std::size_t bytes) {
  constexpr std::size_t alignment = 16;
  const std::size_t place = gpu.written;
  ensure(place + bytes <= 2 * most_uploaded, "a kernel's lists fit in the room for them");
  std::copy_n(static_cast<const std::byte*>(data), bytes, gpu.lists_on_cpu + place);
  gpu.written += (bytes + alignment - 1) / alignment * alignment;
  return gpu.lists + place;
}

abi::FusedBlas Queue::upload(abi::FusedBlas lists) {
  std::vector<abi::Update> updates(lists.updates, lists.updates + lists.update_count);
  for (abi::Update& update : updates)
    for (int i = 0; i < update.terms; ++i)
      if (!update.term[i].on_device)
        update.term[i].coefficients = upload(update.term[i].coefficients, 2 * lists.sources);
  lists.updates = upload(updates.data(), updates.size());
  lists.products = upload(lists.products, lists.product_count);
  return lists;
}

const abi::FusedBlas* Queue::upload_then(const abi::FusedBlas* then) {
  if (then == nullptr) return nullptr;
  const abi::FusedBlas on_device = upload(*then);
  return upload(&on_device, 1);
}

}  // namespace ql::arch::cuda
