#include "arch/gpu/runtime.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "arch/gpu/residency.hpp"
#include "base/error.hpp"

namespace ql::arch::QL_TARGET {
namespace {

using driver::Line;
using driver::Place;

/// The bytes that one Queue may upload for its kernels' lists. The coefficients of one term take at most 64
/// KiB.
constexpr std::size_t most_uploaded = std::size_t{8} << 20;
constexpr std::size_t scratch_size = std::size_t{1} << 20, list_bytes = 2 * most_uploaded + scratch_size;

/// The state of this process's GPU. It is kept until the process ends, so that fields can be freed at any time.
struct Gpu {
  std::mutex mutex;
  bool is_open = false;
  int number = 0;
  abi::Device::Share share{};
  driver::Facts facts{};
  Residency* residency = nullptr;
  /// The first failure. No field can be trusted after it, so it is never cleared.
  driver::Failure failure = nullptr;

  /// Lists are written to page-locked memory, and copied to the same place on the device.
  std::byte *lists_on_cpu = nullptr, *lists = nullptr;
  std::size_t written = 0, copied = 0;
  /// Where the latest list with each hash was written.
  struct Written {
    std::size_t place, bytes;
  };
  std::array<Written, 1024> by_hash{};
} gpu;

void require(driver::Failure failure, const char* what) {
  if (failure != nullptr)
    fail(Status::internal_error, "backend={}: GPU {} {}: {}", QL_TARGET_NAME, gpu.number, what, failure);
}

const char* missing() {
  int count = 0;
  const driver::Failure failure = driver::count_devices(count);
  return failure != nullptr || count > 0 ? failure : "there is no device";
}

void make_room_for_lists(Place place, std::byte*& lists) {
  if (lists != nullptr) return;
  void* data = nullptr;
  require(driver::allocate(place, list_bytes, data), "cannot be opened");
  if (data == nullptr)
    fail(Status::out_of_memory, "backend={}: GPU {} has no free memory", QL_TARGET_NAME, gpu.number);
  lists = static_cast<std::byte*>(data);
}

abi::Device::Share open(int node_rank, int node_ranks) {
  const std::scoped_lock turn(gpu.mutex);
  if (gpu.is_open) return gpu.share;
  int count = 0;
  require(driver::count_devices(count), "cannot be opened");
  gpu.number = node_rank % count;
  require(driver::open(gpu.number, gpu.facts), "cannot be opened");
  make_room_for_lists(Place::page_locked, gpu.lists_on_cpu);
  make_room_for_lists(Place::device, gpu.lists);
  const int sharers = (node_ranks + count - 1) / count;
  gpu.share = {gpu.facts.memory / sharers, gpu.facts.cache};
  // The rest is for the driver, which needs memory for its tables and for the kernels' stacks.
  gpu.residency = new Residency(gpu.facts.free_memory / sharers / 16 * 15);
  gpu.is_open = true;
  return gpu.share;
}

template <Place place>
void* allocate(std::size_t bytes) {
  Queue queue;
  const Place actual = place == Place::movable && !gpu.facts.has_movable_memory ? Place::device : place;
  void* data = nullptr;
  queue.note(driver::allocate(actual, std::max<std::size_t>(bytes, 1), data));
  if (data != nullptr && place != Place::page_locked) gpu.residency->add(data, bytes, actual == Place::movable);
  return data;
}

template <Place place>
void release(void* data, std::size_t bytes) {
  Queue queue;
  if (place != Place::page_locked) gpu.residency->remove(data, bytes);
  queue.note(driver::wait(Line::kernels));
  queue.note(driver::wait(Line::aside));
  queue.note(driver::release(place, data));
}

void fence() {
  Queue queue;
  queue.note(driver::wait(Line::kernels));
  require(gpu.failure, "has failed");
}

template <driver::Failure (*poll)(bool&)>
bool is_done() {
  Queue queue;
  bool answer = false;
  queue.note(poll(answer));
  require(gpu.failure, "has failed");
  return answer;
}

template <Line line>
void queue_copy(void* to, const void* from, std::size_t bytes) {
  Queue queue;
  queue.prepare(std::array<const void*, 2>{to, from});
  queue.note(driver::copy(line, to, from, bytes));
}

void copy_and_wait(void* to, const void* from, std::size_t bytes) {
  queue_copy<Line::kernels>(to, from, bytes);
  Queue().note(driver::wait(Line::kernels));
}

void zero(void* data, std::size_t bytes) {
  Queue queue;
  queue.prepare(data);
  queue.note(driver::zero(data, bytes));
}

extern const abi::Device device;

template <Place place>
constexpr abi::Memory device_memory{.allocate = allocate<place>,
                                    .release = release<place>,
                                    .copy = copy_and_wait,
                                    .queue_copy = queue_copy<Line::kernels>,
                                    .copy_rows = copy_rows,
                                    .zero = zero,
                                    .fence = fence,
                                    .device = &device};

constinit const abi::Memory page_locked{
    .allocate = allocate<Place::page_locked>,
    .release = release<Place::page_locked>,
    .copy = [](void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); },
    .queue_copy = nullptr,
    .copy_rows = nullptr,
    .zero = [](void* data, std::size_t bytes) { std::memset(data, 0, bytes); },
    .fence = [] {},
    .device = nullptr,
};

constinit const abi::Device device{
    .missing = missing,
    .open = open,
    .fields = &device_memory<Place::movable>,
    .shortfall =
        [](std::size_t bytes) {
          const Queue queue;
          return gpu.residency->shortfall(bytes);
        },
    .holder_of =
        [](const void* data) {
          const Queue queue;
          return driver::holder_of(data, gpu.number);
        },
    .wait_for_application = [] { Queue().note(driver::wait_for_application()); },
    .is_cuda = std::string_view(QL_TARGET_NAME) == "cuda",
    .staging = &page_locked,
    .copy_aside = queue_copy<Line::aside>,
    .copied_aside = is_done<driver::poll_aside>,
    .mark = [] { Queue().note(driver::mark()); },
    .has_passed_mark = is_done<driver::poll_mark>,
    .total = queue_totals,
    .divide = queue_quotients,
};

}  // namespace

constinit const abi::Memory memory = device_memory<Place::device>;

std::size_t block_memory() { return gpu.facts.block_memory; }

Queue::Queue() : turn_(gpu.mutex) {
  note(driver::select(gpu.number));
  if (gpu.written <= most_uploaded) return;
  note(driver::wait(Line::kernels));
  gpu.written = gpu.copied = 0;
  gpu.by_hash = {};
}

void Queue::note(driver::Failure failure) {
  if (gpu.failure == nullptr) gpu.failure = failure;
}

std::span<std::byte> Queue::scratch() { return {gpu.lists + list_bytes - scratch_size, scratch_size}; }

void Queue::prepare_bytes(std::span<const std::byte> arguments) {
  gpu.residency->look_through(arguments);
  gpu.residency->prepare_launch([&](void* data, std::size_t bytes, Residency::Destination to) {
    note(driver::move(data, bytes, to == Residency::Destination::device ? gpu.number : -1));
  });
  if (gpu.copied < gpu.written)
    note(driver::copy(Line::kernels, gpu.lists + gpu.copied, gpu.lists_on_cpu + gpu.copied,
                      gpu.written - gpu.copied));
  gpu.copied = gpu.written;
}

const void* Queue::upload_bytes(const void* data, std::size_t bytes) {
  constexpr std::size_t alignment = 16;
  const std::string_view list(static_cast<const char*>(data), bytes);
  gpu.residency->look_through(std::as_bytes(std::span(list)));
  Gpu::Written& latest = gpu.by_hash[std::hash<std::string_view>()(list) % gpu.by_hash.size()];
  if (list == std::string_view(reinterpret_cast<const char*>(gpu.lists_on_cpu) + latest.place, latest.bytes))
    return gpu.lists + latest.place;

  const std::size_t place = gpu.written;
  ensure(place + bytes <= 2 * most_uploaded, "a kernel's lists fit in the room for them");
  std::copy_n(static_cast<const std::byte*>(data), bytes, gpu.lists_on_cpu + place);
  latest = {place, bytes};
  gpu.written += (bytes + alignment - 1) / alignment * alignment;
  return gpu.lists + place;
}

}  // namespace ql::arch::QL_TARGET
