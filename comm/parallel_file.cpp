#include "comm/parallel_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/error.hpp"

namespace ql {
namespace {

class PosixFile final : public ParallelFile {
 public:
  PosixFile(const std::string& path, FileAccess access) : access_(access) {
    std::error_code error;
    size_ = static_cast<std::int64_t>(std::filesystem::file_size(path, error));
    if (error) cannot(error.value());
    descriptor_ = open(path.c_str(), (access == FileAccess::read ? O_RDONLY : O_WRONLY) | O_CLOEXEC);
    if (descriptor_ < 0) cannot(errno);
  }
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;
  ~PosixFile() override { close(descriptor_); }

  std::int64_t size() const override { return size_; }
  void read(std::int64_t offset, std::span<std::byte> bytes) override { move(pread, offset, bytes); }
  void write(std::int64_t offset, std::span<const std::byte> bytes) override { move(pwrite, offset, bytes); }
  void sync() override {
    if (fsync(descriptor_) != 0) cannot(errno);
  }

 private:
  template <class Call, class Bytes>
  void move(Call call, std::int64_t offset, Bytes bytes) {
    while (!bytes.empty()) {
      const ssize_t moved = call(descriptor_, bytes.data(), bytes.size(), offset);
      if (moved < 0 && errno == EINTR) continue;
      if (moved <= 0) cannot(moved == 0 ? ENODATA : errno);
      bytes = bytes.subspan(moved);
      offset += moved;
    }
  }

  [[noreturn]] void cannot(int cause) const {
    fail(Status::bad_file, "cannot be {}: {}", access_ == FileAccess::read ? "read" : "written",
         std::generic_category().message(cause));
  }

  FileAccess access_;
  std::int64_t size_ = 0;
  int descriptor_ = -1;
};

}  // namespace

std::unique_ptr<ParallelFile> open_alone(const std::string& path, FileAccess access) {
  return std::make_unique<PosixFile>(path, access);
}

}  // namespace ql
