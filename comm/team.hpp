// A Team is the threads of one rank. Work is cut into a fixed number of parts, so that results do not depend on
// how many threads OpenMP really grants.
#pragma once

#include <cstdint>

#include "base/function_ref.hpp"
#include "kernels/abi/backend.hpp"

namespace ql {

using abi::Range;

/// How messages are kept moving while the interior is computed.
enum class Progress {
  /// The calling thread tests the messages between pieces of its own work.
  poll,
  /// The calling thread only tests the messages, and the other threads compute.
  thread,
};

/// Cuts [0, count) into `parts` nearly equal ranges, and returns the range number `part`.
constexpr Range share(std::int64_t count, int part, int parts) {
  return {count * part / parts, count * (part + 1) / parts};
}

class Team {
 public:
  /// What one thread knows inside a parallel region: whether it leads, and which parts of the work are its own.
  struct Member {
    bool leader;  ///< True for the calling thread, which alone may use MPI.
    int first_part, stride, parts;

    template <class Work>
    void for_each_part(const Work& work) const {
      for (int part = first_part; part < parts; part += stride) work(part);
    }
  };

  explicit Team(int threads, Progress progress = Progress::poll)
      : threads_(threads), parts_(progress == Progress::thread && threads > 1 ? threads - 1 : threads) {}

  int threads() const { return threads_; }
  int parts() const { return parts_; }
  Range share(std::int64_t count, int part) const { return ql::share(count, part, parts_); }

  /// Calls `work`, which must not throw, on every thread.
  void parallel(FunctionRef<void(const Member&)> work) const;

  /// Calls `work` for every part. If some throw, one of their exceptions is thrown once all threads are done.
  void for_each_part(FunctionRef<void(int part)> work) const;

 private:
  int threads_, parts_;
};

}  // namespace ql
