#include "io/draft_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "io/formats.hpp"

namespace ql {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(int cause) {
  io::reject("cannot be written: {}", std::generic_category().message(cause));
}

/// Where a write to `path` would land, even if that does not exist yet.
fs::path followed(fs::path path) {
  std::error_code error;
  for (int links = 0; fs::is_symlink(path, error); ++links) {
    if (links == 40) cannot_write(ELOOP);
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

}  // namespace

DraftFile::Remover::~Remover() {
  if (!path.empty()) std::remove(path.c_str());
}

DraftFile::DraftFile(Communicator& comm, std::string path) : comm_(comm), path_(std::move(path)) {
  io::naming(path_, [&] {
    comm_.require_same("the path", path_);
    comm_.together([&] {
      if (comm_.rank() == 0) create();
    });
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
  const std::string stem = target.parent_path() / target.filename().string().substr(0, 200);
  // A killed job may have left a draft, and another job may be writing one.
  for (int attempt = 1; draft_.path.empty(); ++attempt) {
    std::string draft = fmt::format("{}.{}.part", stem, attempt);
    const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno == EEXIST) continue;
    if (descriptor < 0) cannot_write(errno);
    close(descriptor);
    draft_.path = std::move(draft);
  }
  if (fs::exists(old)) fs::permissions(draft_.path, old.permissions() | fs::perms::owner_write, error);
}

void DraftFile::write(FunctionRef<void(ParallelFile&)> work) {
  io::naming(path_, [&] { comm_.together([&] { work(*file_); }); });
}

void DraftFile::commit() {
  io::naming(path_, [&] {
    comm_.together([&] { file_->sync(); });
    file_.reset();
    comm_.together([&] {
      if (comm_.rank() == 0 && std::rename(draft_.path.c_str(), target_.c_str()) != 0) cannot_write(errno);
      draft_.path.clear();
    });
  });
}

void write_atomically(Communicator& comm, const std::string& path, std::string_view contents) {
  DraftFile draft(comm, path);
  draft.write([&](ParallelFile& file) {
    if (comm.rank() == 0) file.write(0, std::as_bytes(std::span(contents)));
  });
  draft.commit();
}

}  // namespace ql
