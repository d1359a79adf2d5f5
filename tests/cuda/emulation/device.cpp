// The memory and streams of an emulated GPU. The back end's own lock keeps host threads apart.
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>

#include "tests/cuda/emulation/stream.hpp"
#include "tests/cuda/emulation/threads.hpp"

/// A place in the work of a stream.
struct EmulatedEvent {
  EmulatedStream* stream = nullptr;
  std::size_t place = 0;
};

namespace {

constexpr std::size_t address_space = std::size_t{1} << 30;
constexpr std::size_t page = 4096;
constexpr int nan_byte = 0xff;

struct Allocation {
  char* end;
  int device;
  /// The bytes of managed memory that are on the CPU, and those that are on the device.
  std::size_t away = 0, present = 0;
};

struct Emulated {
  char* memory = static_cast<char*>(
      mmap(nullptr, address_space, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  std::size_t capacity = address_space;
  /// The key is the start.
  std::map<char*, Allocation> allocations;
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
         std::less<const void*>()(data, emulated().memory + address_space);
}

void on_device(const std::function<void()>& work) {
  const Emulated& device = emulated();
  const std::size_t used =
      device.allocations.empty() ? 0 : device.allocations.rbegin()->second.end - device.memory;
  mprotect(device.memory, used, PROT_READ | PROT_WRITE);
  for (const auto& [start, allocation] : device.allocations)
    if (allocation.away > 0) mprotect(start, allocation.end - start, PROT_NONE);
  work();
  mprotect(device.memory, used, PROT_NONE);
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
std::size_t& capacity() { return emulated().capacity; }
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
  *unused = *bytes = emulated().capacity;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** data, std::size_t bytes) {
  Emulated& device = emulated();
  ++device.counts.allocations;
  // A gap of NaN follows each.
  const std::size_t room = (bytes / page + 2) * page;
  char* start = device.memory;
  for (const auto& [next, allocation] : device.allocations) {
    if (static_cast<std::size_t>(next - start) >= room) break;
    start = allocation.end;
  }
  if (room > address_space - (start - device.memory)) return cudaErrorMemoryAllocation;
  device.allocations[start] = {start + room, chosen_device};
  mprotect(start, room, PROT_READ | PROT_WRITE);
  std::memset(start, nan_byte, room);
  mprotect(start, room, PROT_NONE);
  *data = start;
  return cudaSuccess;
}

cudaError_t cudaMallocManaged(void** data, std::size_t bytes, unsigned /*flags*/) {
  const cudaError_t status = cudaMalloc(data, bytes);
  if (status == cudaSuccess) emulated().allocations.at(static_cast<char*>(*data)).away = bytes;
  return status;
}

/// It takes only whole allocations, and fails if the device would hold more managed memory than it has room
/// for.
cudaError_t cudaMemPrefetchAsync(void* data, std::size_t bytes, cudaMemLocation to, unsigned /*flags*/,
                                 cudaStream_t stream) {
  Emulated& device = emulated();
  Allocation& moved = device.allocations.at(static_cast<char*>(data));
  if (moved.away + moved.present != bytes) return cudaErrorInvalidValue;
  const bool leaves = to.type == cudaMemLocationTypeHost;
  device.counts.evictions += leaves ? 1 : 0;
  stream->waiting.emplace_back([=, &device, &moved] {
    moved.away = leaves ? bytes : 0;
    moved.present = bytes - moved.away;
    mprotect(data, moved.end - static_cast<char*>(data), leaves ? PROT_NONE : PROT_READ | PROT_WRITE);
    std::size_t present = 0;
    for (const auto& [start, allocation] : device.allocations) present += allocation.present;
    if (present > device.capacity) device.failure = cudaErrorMemoryAllocation;
  });
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* data) {
  *attributes = {cudaMemoryTypeUnregistered, -1};
  if (!is_on_device(data)) return cudaSuccess;
  const Allocation& found =
      std::prev(emulated().allocations.upper_bound(static_cast<char*>(const_cast<void*>(data))))->second;
  *attributes = {found.away + found.present > 0 ? cudaMemoryTypeManaged : cudaMemoryTypeDevice, found.device};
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
  *stream = &emulated().streams.emplace_back(EmulatedStream{&emulated().counts});
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  emulated().counts.waits += stream->waiting.empty() ? 0 : 1;
  return run_up_to(end_of(stream));
}

cudaError_t cudaDeviceSynchronize() {
  for (EmulatedStream& stream : emulated().streams) cudaStreamSynchronize(&stream);
  return emulated().failure;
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
