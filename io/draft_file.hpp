// Files are written atomically, so that a full disk, a killed job or a mistyped name leaves an existing file
// intact.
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
  /// The kind of file that is being written. It matters only with Overwrite::same_kind.
  FileKind kind = FileKind::other;
};

/// A temporary file beside `path`, which `commit` renames to `path`. Without a commit it is removed. A symbolic
/// link is followed, and an old file's permissions are kept. Every function is collective, and every error
/// message begins with the path.
class DraftFile {
 public:
  /// Refuses to replace an existing file unless it is a writable regular file and `replacing` allows it.
  DraftFile(Communicator& comm, std::string path, Replacing replacing);

  /// Each rank writes its own parts of this file.
  ParallelFile& file() const { return *file_; }
  void commit();

 private:
  /// Removes the file at `path` on destruction, unless `path` has been cleared.
  struct Remover {
    std::string path;
    ~Remover();
  };

  void create();
  void take_place();

  Communicator& comm_;
  std::string path_;
  Replacing replacing_;
  /// target_ and draft_ are empty except on rank 0.
  std::string target_;
  Remover draft_;
  std::unique_ptr<ParallelFile> file_;
};

/// Writes rank 0's `contents` to `path` through a DraftFile. Collective.
void write_atomically(Communicator& comm, const std::string& path, Replacing replacing,
                      std::string_view contents);

/// Fails now, before long work, if the file could not be written. Collective.
inline void require_writable(Communicator& comm, const std::string& path, Replacing replacing) {
  const DraftFile trial(comm, path, replacing);
}

/// Returns a name for a draft or a lock, in the folder of the file that `path` leads to. The name is short
/// enough for any file system.
std::string name_beside(const std::string& path, std::string_view suffix);

/// A path, with the name of the option that gives it. An empty path means that there is no file.
struct NamedPath {
  std::string name, path;
};

/// Refuses an output that is the same file as an input or as another output, under any of its names.
/// Collective.
void require_distinct(Communicator& comm, std::span<const NamedPath> inputs,
                      std::span<const NamedPath> outputs);

}  // namespace ql
