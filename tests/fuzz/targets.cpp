#include "tests/fuzz/targets.hpp"

#include <sys/mman.h>

#include <fstream>

#include "base/error.hpp"

namespace ql::test {

bool is_taken(FunctionRef<void()> work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    if (error.status() == Status::internal_error || error.status() == Status::out_of_memory) throw;
    return false;
  }
}

const char* file_holding(std::string_view bytes) {
  static const std::string path = fmt::format("/proc/self/fd/{}", memfd_create("input", 0));
  std::ofstream(path, std::ios::binary) << bytes;
  return path.c_str();
}

}  // namespace ql::test
