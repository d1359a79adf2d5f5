// A file that each rank reads its own parts of.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace ql {

/// Reading involves no other rank. Destruction is collective.
class InputFile {
 public:
  virtual ~InputFile() = default;

  virtual std::int64_t size() const = 0;
  /// Fills all of `bytes`, or fails.
  virtual void read(std::int64_t offset, std::span<std::byte> bytes) = 0;
};

/// The size of a regular file. Fails, with the system's reason, for anything else.
std::int64_t regular_file_size(const std::string& path);

}  // namespace ql
