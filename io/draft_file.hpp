// Writing a file so that a full disk or a killed job leaves any old one whole.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "comm/communicator.hpp"

namespace ql {

/// A new file beside `path`, which takes its place on `commit` and is otherwise removed. A symbolic link is
/// followed, and an old file's permissions are kept. Every function is collective, and every error begins with
/// the path.
class DraftFile {
 public:
  /// Refuses to replace anything but a regular file that may be written.
  DraftFile(Communicator& comm, std::string path);

  /// `work` writes this rank's parts.
  void write(FunctionRef<void(ParallelFile&)> work);
  void commit();

 private:
  /// Removes a file that still has this name.
  struct Remover {
    std::string path;
    ~Remover();
  };

  void create();

  Communicator& comm_;
  std::string path_;
  /// Both are empty except on rank 0.
  std::string target_;
  Remover draft_;
  std::unique_ptr<ParallelFile> file_;
};

/// Replaces a file with the `contents` of rank 0. Collective.
void write_atomically(Communicator& comm, const std::string& path, std::string_view contents);

/// Fails now, before long work, if the file could not be written. Collective.
inline void require_writable(Communicator& comm, const std::string& path) { const DraftFile trial(comm, path); }

}  // namespace ql
