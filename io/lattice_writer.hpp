// Writing a file of one or more bodies, with every rank writing its own sites.
#pragma once

#include <complex>
#include <optional>
#include <span>
#include <string>

#include "io/body.hpp"
#include "io/draft_file.hpp"

namespace ql::io {

/// What stands before and after a body.
struct Frame {
  std::string head, tail;
};

/// Every function is collective.
class LatticeWriter {
 public:
  /// Nothing is at `path` before `commit`.
  LatticeWriter(Communicator& comm, const Geometry& geometry, const std::string& path, Replacing replacing)
      : comm_(comm), geometry_(geometry), path_(path), draft_(std::in_place, comm, path, replacing) {}
  /// Goes on at the end of an existing file, whose readers must allow for an end that is cut short.
  LatticeWriter(Communicator& comm, const Geometry& geometry, const std::string& path);

  void append(std::string_view bytes);
  /// `block` has this rank's sites in the body's order. The length of the head must not depend on the checksum.
  void append(const Body& body, std::span<const std::complex<double>> block,
              FunctionRef<Frame(const ChecksumWords&)> frame_of);
  void commit();

 private:
  void write(FunctionRef<void(ParallelFile&)> work);

  Communicator& comm_;
  const Geometry& geometry_;
  std::string path_;
  /// It has one of these two.
  std::optional<DraftFile> draft_;
  std::unique_ptr<ParallelFile> extended_;
  std::int64_t end_ = 0;
};

}  // namespace ql::io
