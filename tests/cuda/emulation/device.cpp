// The memory and streams of an emulated GPU. The back end's own lock keeps host threads apart.
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>

#include "tests/cuda/emulation/threads.hpp"

struct EmulatedStream {
  std::deque<std::function<void()>> waiting;
  std::size_t done = 0;
  bool asked = false;
};

/// A place in the work of a stream.
struct EmulatedEvent {
  EmulatedStream* stream = nullptr;
  std::size_t place = 0;
};

namespace {

constexpr std::size_t capacity = std::size_t{1} << 30;
constexpr std::size_t alignment = 256;
constexpr int nan_byte = 0xff;

struct Emulated {
  char* memory = static_cast<char*>(
      mmap(nullptr, capacity, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  /// The start and end of each allocation.
  std::map<char*, char*> allocations;
  std::deque<EmulatedStream> streams;
  std::deque<EmulatedEvent> events;
  std::map<const void*, std::size_t> shared_limits;
  ql::test::gpu::Counts counts;
  bool doomed = false;
  cudaError_t failure = cudaSuccess;
};

/// It outlives all that is static.
Emulated& emulated() {
  static auto* const device = new Emulated;
  return *device;
}

thread_local int chosen_device = 0;

bool is_on_device(const void* data) {
  return !std::less<const void*>()(data, emulated().memory) &&
         std::less<const void*>()(data, emulated().memory + capacity);
}

void on_device(const std::function<void()>& work) {
  const Emulated& device = emulated();
  const std::size_t used = device.allocations.empty() ? 0 : device.allocations.rbegin()->second - device.memory;
  mprotect(device.memory, used + alignment, PROT_READ | PROT_WRITE);
  work();
  mprotect(device.memory, used + alignment, PROT_NONE);
}

cudaError_t run_up_to(EmulatedEvent event) {
  EmulatedStream& stream = *event.stream;
  if (stream.done < event.place)
    on_device([&] {
      for (; stream.done < event.place; ++stream.done, stream.waiting.pop_front()) stream.waiting.front()();
    });
  stream.asked = false;
  return emulated().failure;
}

EmulatedEvent end_of(cudaStream_t stream) { return {stream, stream->done + stream->waiting.size()}; }

}  // namespace

namespace ql::test::gpu {

Counts& counts() { return emulated().counts; }
int current_device() { return chosen_device; }
void break_down() { emulated().doomed = true; }

std::size_t& shared_limit(const void* kernel) {
  return emulated().shared_limits.try_emplace(kernel, 48 << 10).first->second;
}

cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel, std::function<void()> thread) {
  if (config.gridDim.x == 0 || config.dynamicSmemBytes > shared_limit(kernel)) return cudaErrorInvalidValue;
  ++counts().launches;
  config.stream->waiting.emplace_back([config, thread = std::move(thread)] {
    if (emulated().doomed || !run_threads(config, thread)) emulated().failure = cudaErrorLaunchFailure;
  });
  return cudaSuccess;
}

}  // namespace ql::test::gpu

const char* cudaGetErrorString(cudaError_t status) {
  return status == cudaErrorLaunchFailure ? "an emulated kernel failed" : "an emulated call failed";
}

cudaError_t cudaGetLastError() { return emulated().failure; }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 2;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int number) {
  chosen_device = number;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, int attribute, int /*number*/) {
  *value = attribute == cudaDevAttrL2CacheSize ? 1 << 20 : ql::test::gpu::most_shared;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* unused, std::size_t* bytes) {
  *unused = *bytes = capacity;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** data, std::size_t bytes) {
  Emulated& device = emulated();
  ++device.counts.allocations;
  // A gap of NaN follows each.
  const std::size_t room = (bytes / alignment + 2) * alignment;
  char* start = device.memory;
  for (const auto& [next, end] : device.allocations) {
    if (static_cast<std::size_t>(next - start) >= room) break;
    start = end;
  }
  if (room + alignment > capacity - (start - device.memory)) return cudaErrorMemoryAllocation;
  device.allocations[start] = start + room;
  on_device([&] { std::memset(start, nan_byte, room); });
  *data = start;
  return cudaSuccess;
}

cudaError_t cudaFree(void* data) {
  return emulated().allocations.erase(static_cast<char*>(data)) == 1 ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaMallocHost(void** data, std::size_t bytes) {
  *data = std::malloc(bytes);
  return *data != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFreeHost(void* data) {
  std::free(data);
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = &emulated().streams.emplace_back();
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  emulated().counts.waits += stream->waiting.empty() ? 0 : 1;
  return run_up_to(end_of(stream));
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  EmulatedEvent end = end_of(stream);
  return cudaEventQuery(&end);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  *event = &emulated().events.emplace_back();
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  *event = end_of(stream);
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  if (event->stream->done >= event->place || event->stream->asked) return run_up_to(*event);
  event->stream->asked = true;
  return cudaErrorNotReady;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, int /*kind*/, cudaStream_t stream) {
  ql::test::gpu::Counts& counts = emulated().counts;
  if (is_on_device(to) != is_on_device(from)) {
    ++(is_on_device(to) ? counts.uploads : counts.downloads);
    counts.copied_bytes += static_cast<long>(bytes);
  }
  stream->waiting.emplace_back([=] { std::memcpy(to, from, bytes); });
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* data, int value, std::size_t bytes, cudaStream_t stream) {
  ++emulated().counts.memsets;
  stream->waiting.emplace_back([=] { std::memset(data, value, bytes); });
  return cudaSuccess;
}
