// A file that each rank reads or writes its own parts of.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace ql {

/// Either way the file must exist.
enum class FileAccess { read, write };

/// Reading and writing involve no other rank. Destruction is collective.
class ParallelFile {
 public:
  virtual ~ParallelFile() = default;

  /// When it was opened.
  virtual std::int64_t size() const = 0;
  /// Each moves all of `bytes`, or fails.
  virtual void read(std::int64_t offset, std::span<std::byte> bytes) = 0;
  virtual void write(std::int64_t offset, std::span<const std::byte> bytes) = 0;
  /// Returns when what was written is on the disk. Collective, but may fail on some ranks only.
  virtual void sync() = 0;
};

/// On this process alone. Fails, with the system's reason, for anything but a regular file.
std::unique_ptr<ParallelFile> open_alone(const std::string& path, FileAccess access);

}  // namespace ql
