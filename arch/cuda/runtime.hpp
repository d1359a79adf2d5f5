// The GPU of this process: its memory, and the stream of its kernels.
#pragma once

#include <cuda_runtime.h>

#include <mutex>

#include "kernels/abi/blas.hpp"

namespace ql::arch::cuda {

extern const abi::SiteKernels sites;
extern const abi::Memory memory;

// These parts of it are kernels.
void copy_rows(const abi::Rows& args, abi::Range rows);
void join_copies(double* first, int copies, std::int64_t stride, abi::Joining joining);
void add_lanes(double* totals, const double* lanes, int live_lanes, abi::Range sums);
void queue_quotients(const abi::Quotients& args, abi::Range sources);

/// One CPU thread's turn at the stream.
class Queue {
 public:
  Queue();

  /// A copy on the device, for the kernels of this turn.
  template <class T>
  const T* upload(const T* items, std::size_t count) {
    return static_cast<const T*>(upload_bytes(items, count * sizeof(T)));
  }
  /// The same, with all that it points to in the CPU's memory.
  abi::FusedBlas upload(abi::FusedBlas lists);
  /// Null stays null.
  const abi::FusedBlas* upload_then(const abi::FusedBlas* then);

  /// Where the next kernel goes, after the copies so far.
  cudaStream_t stream();
  /// Keeps a failure for the next fence.
  void note(cudaError_t status);

 private:
  const void* upload_bytes(const void* data, std::size_t bytes);

  std::unique_lock<std::mutex> turn_;
};

}  // namespace ql::arch::cuda
