// Writing a file of one or more bodies, with every rank writing its own sites.
#pragma once

#include <complex>
#include <span>
#include <string>

#include "io/body.hpp"
#include "io/draft_file.hpp"

namespace ql::io {

/// What stands before and after a body.
struct Frame {
  std::string head, tail;
};

/// Nothing is at `path` before `commit`. Every function is collective.
class LatticeWriter {
 public:
  LatticeWriter(Communicator& comm, const Geometry& geometry, const std::string& path)
      : comm_(comm), geometry_(geometry), draft_(comm, path) {}

  void append(std::string_view bytes);
  /// `block` has this rank's sites in the body's order. The length of the head must not depend on the checksum.
  void append(const Body& body, std::span<const std::complex<double>> block,
              FunctionRef<Frame(const ChecksumWords&)> frame_of);
  void commit() { draft_.commit(); }

 private:
  Communicator& comm_;
  const Geometry& geometry_;
  DraftFile draft_;
  std::int64_t end_ = 0;
};

}  // namespace ql::io
