// Writes a file of one or more bodies in parallel, with every rank writing its own sites.
#pragma once

#include <complex>
#include <optional>
#include <span>
#include <string>

#include "io/body.hpp"
#include "io/draft_file.hpp"

namespace ql::io {

/// The bytes that a format puts before and after a body.
struct Frame {
  std::string head, tail;
};

/// Every function is collective.
class LatticeWriter {
 public:
  /// Writes a new file. `path` is not touched before `commit`.
  LatticeWriter(Communicator& comm, const Geometry& geometry, const std::string& path, Replacing replacing)
      : comm_(comm), geometry_(geometry), path_(path), draft_(std::in_place, comm, path, replacing) {}
  /// Appends to an existing file. This is not atomic, so the file's readers must allow for a truncated end.
  LatticeWriter(Communicator& comm, const Geometry& geometry, const std::string& path);

  void append(std::string_view bytes);
  /// Appends a body, with the head and tail that `frame_of` makes from its checksum. `block` holds this rank's
  /// sites in the body's order. The length of the head must not depend on the checksum.
  void append(const Body& body, std::span<const std::complex<double>> block,
              FunctionRef<Frame(const ChecksumWords&)> frame_of);
  void commit();

 private:
  void write(FunctionRef<void(ParallelFile&)> work);

  Communicator& comm_;
  const Geometry& geometry_;
  std::string path_;
  /// A writer has either a draft of a new file, or an existing file that it extends.
  std::optional<DraftFile> draft_;
  std::unique_ptr<ParallelFile> extended_;
  std::int64_t end_ = 0;
};

}  // namespace ql::io
