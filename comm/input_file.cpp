#include "comm/input_file.hpp"

#include <filesystem>

#include "base/error.hpp"

namespace ql {

std::int64_t regular_file_size(const std::string& path) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  if (error) fail(Status::bad_file, "cannot be read: {}", error.message());
  return static_cast<std::int64_t>(size);
}

}  // namespace ql
