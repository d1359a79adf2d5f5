#include "comm/parallel_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/error.hpp"

namespace ql {

ParallelFile::ParallelFile(const std::string& path, FileAccess access) : access_(access) {
  descriptor_ = open(path.c_str(), (access == FileAccess::read ? O_RDONLY : O_WRONLY) | O_CLOEXEC | O_NONBLOCK);
  if (descriptor_ < 0) cannot(errno);
  struct stat status{};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    close(descriptor_);
    cannot(S_ISDIR(status.st_mode) ? EISDIR : ENOTSUP);
  }
  size_ = status.st_size;
  struct statfs system{};
  on_nfs_ = fstatfs(descriptor_, &system) == 0 && system.f_type == NFS_SUPER_MAGIC;
}

ParallelFile::~ParallelFile() { close(descriptor_); }

void ParallelFile::read(std::int64_t offset, std::span<std::byte> bytes) { move(pread, offset, bytes); }

void ParallelFile::write(std::int64_t offset, std::span<const std::byte> bytes) {
  // Unless the range is locked, an NFS client may write back a whole cached page, and so overwrite another
  // node's part of that page. Where the mount has no locks, nothing more can be done.
  const auto lock = [&](short type) {
    struct flock range{};
    range.l_type = type;
    range.l_whence = SEEK_SET;
    range.l_start = offset;
    range.l_len = std::ssize(bytes);
    if (on_nfs_) fcntl(descriptor_, F_OFD_SETLKW, &range);
  };
  lock(F_WRLCK);
  move(pwrite, offset, bytes);
  lock(F_UNLCK);
}

void ParallelFile::sync() {
  if (fsync(descriptor_) != 0) cannot(errno);
}

template <class Call, class Bytes>
void ParallelFile::move(Call call, std::int64_t offset, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t moved = call(descriptor_, bytes.data(), bytes.size(), offset);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) cannot(moved == 0 ? ENODATA : errno);
    bytes = bytes.subspan(moved);
    offset += moved;
  }
}

void ParallelFile::cannot(int cause) const {
  fail(Status::bad_file, "cannot be {}: {}", access_ == FileAccess::read ? "read" : "written",
       std::generic_category().message(cause));
}

}  // namespace ql
