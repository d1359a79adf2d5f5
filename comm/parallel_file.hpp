// A file of which each rank reads or writes its own parts.
//
// Ranks use POSIX calls and not MPI-IO. Their accesses are independent, so MPI-IO would gain nothing, and its
// implementations fail on paths that are long, have one character, or hold a colon.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace ql {

/// The file must already exist, even for writing.
enum class FileAccess { read, write };

/// No function of this class communicates with another rank.
class ParallelFile {
 public:
  /// Fails, with the system's reason, for anything but a regular file.
  ParallelFile(const std::string& path, FileAccess access);
  ParallelFile(const ParallelFile&) = delete;
  ParallelFile& operator=(const ParallelFile&) = delete;
  ~ParallelFile();

  /// The size that the file had when it was opened.
  std::int64_t size() const { return size_; }
  /// Each of these transfers all of `bytes`, or fails.
  void read(std::int64_t offset, std::span<std::byte> bytes);
  void write(std::int64_t offset, std::span<const std::byte> bytes);
  /// Returns when what this rank has written is on the disk.
  void sync();

 private:
  template <class Call, class Bytes>
  void move(Call call, std::int64_t offset, Bytes bytes);
  [[noreturn]] void cannot(int cause) const;

  FileAccess access_;
  std::int64_t size_ = 0;
  int descriptor_ = -1;
  bool on_nfs_ = false;
};

inline std::unique_ptr<ParallelFile> open_alone(const std::string& path, FileAccess access) {
  return std::make_unique<ParallelFile>(path, access);
}

}  // namespace ql
