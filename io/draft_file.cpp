#include "io/draft_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <map>
#include <random>
#include <utility>

#include "io/formats.hpp"

namespace ql {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(int cause) {
  io::reject("cannot be written: {}", std::generic_category().message(cause));
}

/// Follows symbolic links to the file that a write to `path` would reach, even if that file does not exist yet.
fs::path followed(fs::path path) {
  std::error_code error;
  for (int links = 0; fs::is_symlink(path, error); ++links) {
    if (links == 40) cannot_write(ELOOP);
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

void require_replaceable(const std::string& target, Replacing replacing) {
  std::error_code absent;
  if (replacing.overwrite == Overwrite::on || fs::file_size(target, absent) == 0 || absent) return;
  constexpr const char* way_out = "choose another name, or give overwrite=on (--overwrite)";
  if (replacing.overwrite == Overwrite::off) io::reject("already exists: {}", way_out);
  if (ParallelFile old(target, FileAccess::read); kind_of(old) != replacing.kind)
    io::reject("already exists, and is not {}: {}", noun_of(replacing.kind), way_out);
}

/// Flushes the file's folder to disk, since a power cut could otherwise undo a rename. Errors are ignored,
/// because not every file system can do this, and the file is intact either way.
void sync_folder_of(const fs::path& file) {
  const int folder = open((file.parent_path() / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

/// Returns a string that is the same for all names of one file, whether or not the file exists yet.
std::string identity_of(const std::string& path) {
  if (struct stat status{}; stat(path.c_str(), &status) == 0)
    return fmt::format("{} {}", status.st_dev, status.st_ino);
  std::error_code unreadable;
  const fs::path whole = fs::absolute(followed(path), unreadable);
  const fs::path resolved = fs::weakly_canonical(whole, unreadable);
  return unreadable ? whole : resolved;
}

}  // namespace

DraftFile::Remover::~Remover() {
  if (!path.empty()) std::remove(path.c_str());
}

DraftFile::DraftFile(Communicator& comm, std::string path, Replacing replacing)
    : comm_(comm), path_(std::move(path)), replacing_(replacing) {
  io::naming(path_, [&] {
    comm_.require_same("the path", path_);
    comm_.on_first_rank([&] { create(); });
    std::string draft = draft_.path;
    comm_.broadcast(draft, 0);
    file_ = comm_.open(draft, FileAccess::write);
  });
}

void DraftFile::create() {
  const fs::path target = followed(path_);
  std::error_code error;
  const fs::file_status old = fs::status(target, error);
  if (!fs::status_known(old)) cannot_write(error.value());
  if (!target.has_filename() || (fs::exists(old) && !fs::is_regular_file(old)))
    io::reject("cannot be written: it does not name a regular file");
  if (fs::exists(old) && access(target.c_str(), W_OK) != 0) cannot_write(errno);

  target_ = target;
  require_replaceable(target_, replacing_);
  // The name is random, because another node could still have a reused name in its cache, or have that file
  // open.
  std::random_device entropy;
  std::string draft = name_beside(target_, fmt::format("{:08x}{:08x}.part", entropy(), entropy()));
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) cannot_write(errno);
  close(descriptor);
  draft_.path = std::move(draft);
  if (fs::exists(old)) fs::permissions(draft_.path, old.permissions() | fs::perms::owner_write, error);
}

void DraftFile::take_place() {
  try {
    require_replaceable(target_, replacing_);
  } catch (const Error& error) {
    // Another job has written the target meanwhile. The draft is kept, so that neither job's work is lost.
    io::reject("{}; what was to be written is kept as {}", error.what(), std::exchange(draft_.path, {}));
  }
  const fs::path target = target_;
  if (std::rename(draft_.path.c_str(), target.c_str()) != 0) cannot_write(errno);
  draft_.path.clear();
  sync_folder_of(target);
}

void DraftFile::commit() {
  io::naming(path_, [&] {
    comm_.together([&] { file_->sync(); });
    file_.reset();
    comm_.on_first_rank([&] { take_place(); });
  });
}

void write_atomically(Communicator& comm, const std::string& path, Replacing replacing,
                      std::string_view contents) {
  DraftFile draft(comm, path, replacing);
  io::naming(path,
             [&] { comm.on_first_rank([&] { draft.file().write(0, std::as_bytes(std::span(contents))); }); });
  draft.commit();
}

std::string name_beside(const std::string& path, std::string_view suffix) {
  const fs::path target = followed(path);
  return target.parent_path() / fmt::format("{}.{}", target.filename().string().substr(0, 200), suffix);
}

void require_distinct(Communicator& comm, std::span<const NamedPath> inputs,
                      std::span<const NamedPath> outputs) {
  comm.on_first_rank([&] {
    std::map<std::string, const NamedPath*> seen;
    for (const NamedPath& input : inputs)
      if (!input.path.empty()) seen.emplace(identity_of(input.path), &input);
    for (const NamedPath& output : outputs) {
      if (output.path.empty()) continue;
      if (const auto [other, is_new] = seen.emplace(identity_of(output.path), &output); !is_new)
        refuse("{} and {} name the same file, {}", other->second->name, output.name, output.path);
    }
  });
}

}  // namespace ql
