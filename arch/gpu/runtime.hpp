// The GPU of this process: its memory, and the stream of its kernels.
#pragma once

#include <mutex>
#include <span>

#include "arch/gpu/driver.hpp"
#include "kernels/abi/blas.hpp"

namespace ql::arch::QL_TARGET {

#ifndef QL_KERNELS_ONLY
extern const abi::SiteKernels sites;
extern const abi::LayoutKernels layout;
extern const abi::Memory memory;
#endif

// `memory` and its abi::Device do these operations with kernels.
void copy_rows(const abi::Rows& args, abi::Range rows);
void queue_totals(const abi::Totals& args, abi::Range sums);
void queue_quotients(const abi::Quotients& args, abi::Range sources);

/// The most fast memory that one block of threads can have.
std::size_t block_memory();

/// Gives one CPU thread the sole use of the stream of kernels, for as long as the object lives.
class Queue {
 public:
  Queue();

  /// Returns a copy of the items on the device, for the kernels that this Queue launches. Nothing is copied if
  /// the same bytes are still there from an earlier call.
  template <class T>
  const T* upload(const T* items, std::size_t count) {
    return static_cast<const T*>(upload_bytes(static_cast<const void*>(items), count * sizeof(T)));
  }

  /// Memory on the device, which is this Queue's own for as long as it lives.
  std::span<std::byte> scratch();

  /// Call this before each launch or copy. It queues the uploads so far, and brings to the device the fields
  /// that those or these arguments point to.
  template <class Arguments>
  void prepare(const Arguments& arguments) {
    prepare_bytes(std::as_bytes(std::span(&arguments, 1)));
  }
  /// Records a failure, which the next fence will report.
  void note(driver::Failure failure);

 private:
  const void* upload_bytes(const void* data, std::size_t bytes);
  void prepare_bytes(std::span<const std::byte> arguments);

  std::unique_lock<std::mutex> turn_;
};

}  // namespace ql::arch::QL_TARGET
