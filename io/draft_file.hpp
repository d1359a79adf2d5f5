// Writing a file so that a full disk, a killed job or a mistyped name leaves any old one whole.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "comm/communicator.hpp"
#include "io/file_kind.hpp"

namespace ql {

enum class Overwrite { off, same_kind, on };

/// Which existing file a write may replace. An empty file can always be replaced.
struct Replacing {
  Overwrite overwrite;
  /// What is written. It matters only with Overwrite::same_kind.
  FileKind kind = FileKind::other;
};

/// A new file beside `path`, which takes its place on `commit` and is otherwise removed. A symbolic link is
/// followed, and an old file's permissions are kept. Every function is collective, and every error begins with
/// the path.
class DraftFile {
 public:
  /// Refuses to replace anything but a regular file that may be written, and that `replacing` allows.
  DraftFile(Communicator& comm, std::string path, Replacing replacing);

  /// Each rank writes its own parts of this.
  ParallelFile& file() const { return *file_; }
  void commit();

 private:
  /// Removes a file that still has this name.
  struct Remover {
    std::string path;
    ~Remover();
  };

  void create();
  void take_place();

  Communicator& comm_;
  std::string path_;
  Replacing replacing_;
  /// Both are empty except on rank 0.
  std::string target_;
  Remover draft_;
  std::unique_ptr<ParallelFile> file_;
};

/// Writes the `contents` of rank 0. Collective.
void write_atomically(Communicator& comm, const std::string& path, Replacing replacing,
                      std::string_view contents);

/// Fails now, before long work, if the file could not be written. Collective.
inline void require_writable(Communicator& comm, const std::string& path, Replacing replacing) {
  const DraftFile trial(comm, path, replacing);
}

/// A name beside the file that `path` leads to, for a draft or a lock. It is short enough for any file system.
std::string name_beside(const std::string& path, std::string_view suffix);

/// A file, with the name of the option that gives it. An empty path is no file.
struct NamedPath {
  std::string name, path;
};

/// Refuses an output that is the same file as an input or as another output, under any of its names.
/// Collective.
void require_distinct(Communicator& comm, std::span<const NamedPath> inputs,
                      std::span<const NamedPath> outputs);

}  // namespace ql
