#pragma once

#include <thread>

namespace ql {

/// Polls until `done` returns true. After a short spin it yields between polls, because the rank or thread that
/// it waits for may need the same core.
template <class Done>
void spin_wait(const Done& done) {
  constexpr int spins_before_yielding = 200;
  for (int spins = 0; !done();) {
    if (spins < spins_before_yielding) {
      ++spins;
    } else {
      std::this_thread::yield();
    }
  }
}

}  // namespace ql
