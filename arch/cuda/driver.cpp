// The driver for CUDA's run-time, and for HIP's.
#include "arch/gpu/driver.hpp"

#include <initializer_list>

#include QL_GPU_VENDOR

namespace ql {
namespace {

using RuntimeStatus = QL_RUNTIME(Error_t);
using Stream = QL_RUNTIME(Stream_t);

Stream kernel_line = nullptr, aside_line = nullptr;
QL_RUNTIME(Event_t) latest_mark = nullptr;

Stream stream_of(arch::QL_TARGET::driver::Line line) {
  return line == arch::QL_TARGET::driver::Line::kernels ? kernel_line : aside_line;
}

const char* answer_of(RuntimeStatus query, bool& is_done) {
  is_done = query != QL_RUNTIME(ErrorNotReady);
  return is_done ? vendor::failure_of(query) : nullptr;
}

}  // namespace

Stream vendor::kernel_stream() { return kernel_line; }

const char* vendor::failure_of(RuntimeStatus status) {
  return status == QL_RUNTIME(Success) ? nullptr : QL_RUNTIME(GetErrorString)(status);
}

namespace arch::QL_TARGET::driver {

using vendor::failure_of;

Failure count_devices(int& count) { return failure_of(QL_RUNTIME(GetDeviceCount)(&count)); }

Failure select(int number) { return failure_of(QL_RUNTIME(SetDevice)(number)); }

Failure open(int number, Facts& facts) {
  Failure failure = select(number);
  // An application's own work on the default stream must not delay these two streams.
  for (Stream* const stream : {&kernel_line, &aside_line})
    if (failure == nullptr && *stream == nullptr)
      failure = failure_of(QL_RUNTIME(StreamCreateWithFlags)(stream, QL_RUNTIME(StreamNonBlocking)));
  if (failure == nullptr && latest_mark == nullptr)
    failure = failure_of(QL_RUNTIME(EventCreateWithFlags)(&latest_mark, QL_RUNTIME(EventDisableTiming)));
  if (failure == nullptr) failure = failure_of(QL_RUNTIME(MemGetInfo)(&facts.free_memory, &facts.memory));
  const auto attribute = [&](auto which) {
    int value = 0;
    if (failure == nullptr) failure = failure_of(QL_RUNTIME(DeviceGetAttribute)(&value, which, number));
    return value;
  };
  facts.cache = attribute(vendor::last_cache_size);
  facts.block_memory = attribute(vendor::most_block_memory);
  facts.has_movable_memory = attribute(vendor::moves_pages) != 0;
  return failure;
}

Failure allocate(Place place, std::size_t bytes, void*& data) {
  const RuntimeStatus status = place == Place::device ? QL_RUNTIME(Malloc)(&data, bytes)
                               : place == Place::movable
                                   ? QL_RUNTIME(MallocManaged)(&data, bytes, QL_RUNTIME(MemAttachGlobal))
                                   : vendor::allocate_page_locked(&data, bytes);
  if (status == QL_RUNTIME(Success)) return nullptr;
  data = nullptr;
  // This clears the last error, so that the application does not take it for an error of its own.
  static_cast<void>(QL_RUNTIME(GetLastError)());
  return status == QL_RUNTIME(ErrorMemoryAllocation) ? nullptr : failure_of(status);
}

Failure release(Place place, void* data) {
  return failure_of(place != Place::page_locked ? QL_RUNTIME(Free)(data) : vendor::release_page_locked(data));
}

abi::Holder holder_of(const void* data, int number) {
  vendor::PointerAttributes attributes{};
  // Old run-times call it an error that they do not know the memory.
  if (QL_RUNTIME(PointerGetAttributes)(&attributes, data) != QL_RUNTIME(Success)) {
    static_cast<void>(QL_RUNTIME(GetLastError)());
    return abi::Holder::cpu;
  }
  if (vendor::is_managed(attributes)) return abi::Holder::shared;
  if (vendor::type_of(attributes) != QL_RUNTIME(MemoryTypeDevice)) return abi::Holder::cpu;
  return attributes.device == number ? abi::Holder::device : abi::Holder::another_device;
}

Failure copy(Line line, void* to, const void* from, std::size_t bytes) {
  return failure_of(QL_RUNTIME(MemcpyAsync)(to, from, bytes, QL_RUNTIME(MemcpyDefault), stream_of(line)));
}

Failure zero(void* data, std::size_t bytes) {
  return failure_of(QL_RUNTIME(MemsetAsync)(data, 0, bytes, kernel_line));
}

Failure move(void* data, std::size_t bytes, int number) {
  return failure_of(vendor::move(data, bytes, number, kernel_line));
}

Failure wait_for_application() { return failure_of(QL_RUNTIME(DeviceSynchronize)()); }

Failure wait(Line line) { return failure_of(QL_RUNTIME(StreamSynchronize)(stream_of(line))); }

Failure poll_aside(bool& is_done) { return answer_of(QL_RUNTIME(StreamQuery)(aside_line), is_done); }

Failure mark() { return failure_of(QL_RUNTIME(EventRecord)(latest_mark, kernel_line)); }

Failure poll_mark(bool& is_done) { return answer_of(QL_RUNTIME(EventQuery)(latest_mark), is_done); }

}  // namespace arch::QL_TARGET::driver
}  // namespace ql
