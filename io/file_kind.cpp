#include "io/file_kind.hpp"

#include "io/formats.hpp"

namespace ql {

FileKind kind_of(ParallelFile& file) try {
  const std::string start = io::read_bytes(file, 0, 64);
  if (start.starts_with(io::setup_magic)) return FileKind::setup;
  if (start.starts_with(io::npy_magic))
    return start.find("'descr': '<c") != std::string::npos ? FileKind::spinors : FileKind::other;
  if (start.starts_with(io::encoded(io::lime_magic, std::endian::big))) return io::kind_of_lime(file);
  read_header(file, {});
  return FileKind::gauge;
} catch (const Error&) {
  return FileKind::other;
}

const char* noun_of(FileKind kind) {
  return std::array{"a single gauge field", "a file of spinors", "a multigrid set-up",
                    "another kind of file"}[static_cast<int>(kind)];
}

}  // namespace ql
