// What this process holds, and a cap on it.
#pragma once

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>

namespace ql::test {

inline std::int64_t mapped_bytes() {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * getpagesize();
}

/// glibc counts the blocks in its thread caches as in use, so ctest switches those off.
struct Footprint {
  std::int64_t heap = static_cast<std::int64_t>(mallinfo2().uordblks);
  std::int64_t mapped = mapped_bytes();
  std::int64_t files = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
};

/// While it lasts, the address space can grow by only so much.
class MemoryCap {
 public:
  explicit MemoryCap(std::int64_t room) {
    getrlimit(RLIMIT_AS, &usual_);
    const rlimit tight{static_cast<rlim_t>(mapped_bytes() + room), usual_.rlim_max};
    setrlimit(RLIMIT_AS, &tight);
  }
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap() { setrlimit(RLIMIT_AS, &usual_); }

 private:
  rlimit usual_{};
};

}  // namespace ql::test
