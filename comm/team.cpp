#include "comm/team.hpp"

#include <omp.h>

#include <atomic>
#include <exception>

namespace ql {

void Team::parallel(FunctionRef<void(const Member&)> work) const {
  if (threads_ == 1) {
    work({true, 0, 1, 1});
    return;
  }
#pragma omp parallel num_threads(threads_)
  {
    // Inside an application's parallel region, or under a thread limit, OpenMP grants fewer threads than were
    // asked for.
    const int granted = omp_get_num_threads();
    const int thread = omp_get_thread_num();
    if (parts_ == threads_ || granted == 1) {
      work({thread == 0, thread, granted, parts_});
    } else {
      work({thread == 0, thread == 0 ? parts_ : thread - 1, granted - 1, parts_});
    }
  }
}

void Team::for_each_part(FunctionRef<void(int part)> work) const {
  std::atomic_flag failed;
  std::exception_ptr failure;
  parallel([&](const Member& member) {
    try {
      member.for_each_part(work);
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ql
