#include "io/file_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "io/draft_file.hpp"
#include "io/formats.hpp"

namespace ql {

FileLock::Held::~Held() {
  if (!path.empty()) unlink(path.c_str());
  if (descriptor >= 0) close(descriptor);
}

FileLock::FileLock(Communicator& comm, const std::string& path, const Log& log) {
  io::naming(path, [&] {
    comm.on_first_rank([&] {
      if (!take(name_beside(path, "lock")))
        log(LogLevel::warning,
            "{}: the file system has no locks, so a second job on this file would not be noticed", path);
    });
  });
}

bool FileLock::take(const std::string& name) {
  while (true) {
    held_.descriptor = open(name.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (held_.descriptor < 0) io::reject("cannot be written: {}", std::generic_category().message(errno));
    struct flock whole{};
    whole.l_type = F_WRLCK;
    const bool locked = fcntl(held_.descriptor, F_OFD_SETLK, &whole) == 0;
    if (!locked && (errno == EAGAIN || errno == EACCES))
      io::reject("is in use by another job, which holds {}", name);
    // A job that ended after we opened the lock file has removed it, and a third job may have made a new one.
    // In that case the loop opens the file again.
    if (struct stat ours{}; fstat(held_.descriptor, &ours) != 0 || ours.st_nlink > 0) {
      // A file of this name that is not empty is not one of our lock files, and must not be removed.
      if (ours.st_size == 0) held_.path = name;
      return locked;
    }
    close(held_.descriptor);
  }
}

}  // namespace ql
