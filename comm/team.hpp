// A rank's threads. Work is cut into a fixed number of parts, so that results do not depend on how many threads
// OpenMP really grants.
#pragma once

#include <cstdint>

#include "base/function_ref.hpp"
#include "kernels/abi/backend.hpp"

namespace ql {

using abi::Range;

/// How messages are kept moving while the interior is computed.
enum class Progress {
  /// The calling thread tests them between pieces of its own work.
  poll,
  /// The calling thread does nothing else.
  thread,
};

/// The part'th of `parts` nearly equal pieces of [0, count).
constexpr Range share(std::int64_t count, int part, int parts) {
  return {count * part / parts, count * (part + 1) / parts};
}

class Team {
 public:
  /// One member's view of a parallel region.
  struct Member {
    bool leader;  ///< The calling thread, which alone may use MPI.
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
