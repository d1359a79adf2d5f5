// An owned block of a back end's memory.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "base/error.hpp"
#include "kernels/abi/backend.hpp"

namespace ql {

class Buffer {
 public:
  Buffer() = default;

  /// The memory is left untouched, so that each page is placed near the thread that first writes it.
  Buffer(const abi::Memory& memory, std::size_t bytes)
      : data_(static_cast<std::byte*>(memory.allocate(bytes)), Release{&memory, bytes}) {
    if (!data_)
      fail(Status::out_of_memory, "out of {}memory: cannot allocate {:.1f} MiB",
           memory.device != nullptr ? "device " : "", static_cast<double>(bytes) / (1 << 20));
  }

  /// A copy of data that is in the CPU's memory.
  template <class T>
  Buffer(const abi::Memory& memory, const std::vector<T>& items) : Buffer(memory, items.size() * sizeof(T)) {
    if (!items.empty()) memory.copy(data(), items.data(), bytes());
  }

  std::byte* data() const { return data_.get(); }
  std::size_t bytes() const { return data_ ? data_.get_deleter().bytes : 0; }

  /// Gives up the block without freeing it, because something beyond our control may still use it.
  void abandon() { [[maybe_unused]] const std::byte* const left = data_.release(); }

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data());
  }

 private:
  struct Release {
    const abi::Memory* memory;
    std::size_t bytes;
    void operator()(std::byte* data) const { memory->release(data, bytes); }
  };

  std::unique_ptr<std::byte, Release> data_;
};

}  // namespace ql
