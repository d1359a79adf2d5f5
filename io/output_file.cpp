#include "io/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "base/error.hpp"

namespace ql {
namespace {

[[noreturn]] void cannot_write(const std::string& path, int cause) {
  fail(Status::bad_file, "{} cannot be written: {}", path, std::generic_category().message(cause));
}

}  // namespace

void require_writable(const std::string& path) {
  if (std::filesystem::is_directory(path)) cannot_write(path, EISDIR);
  if (access(std::filesystem::absolute(path).parent_path().c_str(), W_OK) != 0) cannot_write(path, errno);
}

void write_atomically(const std::string& path, std::string_view contents) {
  const std::string draft = fmt::format("{}.{}.part", path, getpid());
  std::FILE* const file = std::fopen(draft.c_str(), "wb");
  bool good = file != nullptr && std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() &&
              std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  if (file != nullptr) good = std::fclose(file) == 0 && good;
  if (good && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  std::remove(draft.c_str());
  cannot_write(path, cause);
}

}  // namespace ql
