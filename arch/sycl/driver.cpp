// The driver for SYCL.
#include "arch/gpu/driver.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "arch/sycl/vendor.hpp"

namespace ql {
namespace {

struct Lines {
  sycl::queue kernels, aside;
  sycl::event latest_aside{}, latest_mark{};
};

// It is never destroyed, because the run-time may end before this library does.
Lines* lines = nullptr;

const char* failure_of(const std::function<void()>& work) {
  try {
    work();
    return nullptr;
  } catch (const sycl::exception& error) {
    thread_local auto* const messages = new std::set<std::string>;
    return messages->insert(error.what()).first->c_str();
  }
}

const char* poll(sycl::queue& queue, const sycl::event& event, bool& is_done) {
  return failure_of([&] {
    is_done = event.get_info<sycl::info::event::command_execution_status>() ==
              sycl::info::event_command_status::complete;
    queue.throw_asynchronous();
  });
}

/// The devices that can run the kernels, on the platform of the default device. One GPU may appear on several
/// platforms.
std::vector<sycl::device> suitable_devices() {
  const sycl::device usual;
  std::vector<sycl::device> devices =
      usual.get_platform().get_devices(usual.get_info<sycl::info::device::device_type>());
  std::erase_if(devices, [](const sycl::device& device) {
    return !device.has(sycl::aspect::fp64) || !device.has(sycl::aspect::usm_device_allocations) ||
           std::ranges::count(device.get_info<sycl::info::device::sub_group_sizes>(),
                              vendor::threads_per_group) == 0;
  });
  return devices;
}

}  // namespace

const char* vendor::submitted(const std::function<void(sycl::queue&)>& submit) {
  return failure_of([&] { submit(lines->kernels); });
}

namespace arch::QL_TARGET::driver {

Failure count_devices(int& count) {
  const Failure failure = failure_of([&] { count = static_cast<int>(suitable_devices().size()); });
  return failure != nullptr || count > 0 ? failure
                                         : "no device has 64-bit numbers and this build's size of sub-groups";
}

Failure open(int number, Facts& facts) {
  return failure_of([&] {
    const sycl::device device = suitable_devices().at(number);
    const std::size_t memory = device.get_info<sycl::info::device::global_mem_size>();
    facts = {.memory = memory,
             .free_memory = memory,
             .cache = device.get_info<sycl::info::device::global_mem_cache_size>(),
             .block_memory = device.get_info<sycl::info::device::local_mem_size>(),
             .has_movable_memory = device.has(sycl::aspect::usm_shared_allocations)};
    const auto rethrow = [](const sycl::exception_list& errors) {
      for (const std::exception_ptr& error : errors) std::rethrow_exception(error);
    };
    // The queues have the default context, and so know the application's memory too.
    const auto line = [&] { return sycl::queue(device, rethrow, sycl::property::queue::in_order()); };
    if (lines == nullptr) lines = new Lines{line(), line()};
  });
}

Failure select(int /*number*/) { return nullptr; }

Failure allocate(Place place, std::size_t bytes, void*& data) {
  constexpr std::size_t alignment = 256;
  const auto kind = place == Place::device    ? sycl::usm::alloc::device
                    : place == Place::movable ? sycl::usm::alloc::shared
                                              : sycl::usm::alloc::host;
  return failure_of([&] { data = sycl::aligned_alloc(alignment, bytes, lines->kernels, kind); });
}

Failure release(Place /*place*/, void* data) {
  return failure_of([&] { sycl::free(data, lines->kernels); });
}

abi::Holder holder_of(const void* data, int /*number*/) {
  const sycl::context context = lines->kernels.get_context();
  const sycl::usm::alloc kind = sycl::get_pointer_type(data, context);
  if (kind != sycl::usm::alloc::device)
    return kind == sycl::usm::alloc::shared ? abi::Holder::shared : abi::Holder::cpu;
  return sycl::get_pointer_device(data, context) == lines->kernels.get_device() ? abi::Holder::device
                                                                                : abi::Holder::another_device;
}

Failure copy(Line line, void* to, const void* from, std::size_t bytes) {
  if (line == Line::aside)
    return failure_of([&] { lines->latest_aside = lines->aside.memcpy(to, from, bytes); });
  return failure_of([&] { lines->kernels.memcpy(to, from, bytes); });
}

Failure zero(void* data, std::size_t bytes) {
  return failure_of([&] { lines->kernels.memset(data, 0, bytes); });
}

/// SYCL cannot be told to move memory to the CPU. Its run-time does that by itself when it needs the room.
Failure move(void* data, std::size_t bytes, int number) {
  return number < 0 ? nullptr : failure_of([&] { lines->kernels.prefetch(data, bytes); });
}

/// oneMKL has no C interface that could be loaded at run time.
bool has_products() { return false; }
Failure multiply(const Products& /*products*/) { return "SYCL has no batched matrix products"; }

/// SYCL can wait only for queues that it is given.
Failure wait_for_application() { return nullptr; }

Failure wait(Line line) {
  return failure_of([&] { (line == Line::kernels ? lines->kernels : lines->aside).wait_and_throw(); });
}

Failure poll_aside(bool& is_done) { return poll(lines->aside, lines->latest_aside, is_done); }

Failure mark() {
  return failure_of([&] { lines->latest_mark = lines->kernels.ext_oneapi_submit_barrier(); });
}

Failure poll_mark(bool& is_done) { return poll(lines->kernels, lines->latest_mark, is_done); }

}  // namespace arch::QL_TARGET::driver
}  // namespace ql
