// One block of memory for each rank of a node, which all of them can read and write.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <memory>

#include "comm/communicator.hpp"

namespace ql::mpi {

class SharedWindow {
 public:
  static constexpr std::size_t alignment = 128;

  /// Zeroed. Null, on every rank of `ranks`, if MPI cannot give a window in which plain loads and stores meet.
  /// Collective, as is destruction.
  static std::unique_ptr<SharedWindow> create(Communicator& ranks, MPI_Comm node, std::size_t bytes);

  explicit SharedWindow(MPI_Win window) : window_(window) {}
  SharedWindow(const SharedWindow&) = delete;
  SharedWindow& operator=(const SharedWindow&) = delete;
  ~SharedWindow();

  std::byte* block(int node_rank) const;
  /// MPI asks for this between a rank's stores and the flag that announces them, and again before they are
  /// read.
  void sync() const { MPI_Win_sync(window_); }

 private:
  MPI_Win window_;
};

}  // namespace ql::mpi
