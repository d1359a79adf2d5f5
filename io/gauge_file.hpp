// Reads a gauge file in parallel, with every rank reading its own part.
#pragma once

#include <complex>
#include <memory>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "io/gauge_header.hpp"
#include "lattice/geometry/geometry.hpp"

namespace ql {

enum class ChecksumState { verified, absent, ignored };

/// Every function but the accessors is collective, and every error message begins with the path.
class GaugeFile {
 public:
  /// Reads the header, then streams the body through a small buffer to check that every number is finite, that
  /// the checksum holds and that the links are unitary. A bad file is thus refused before memory is allocated
  /// for its links.
  GaugeFile(Communicator& comm, std::string path, const ReadSettings& settings);

  const std::string& path() const { return path_; }
  const GaugeHeader& header() const { return header_; }
  ChecksumState checksum() const { return checksum_; }
  bool ignores_checksum() const { return ignore_checksum_; }

  /// Reads the links of this rank's block, in the layout that the header gives.
  std::vector<std::complex<double>> read_block(const Geometry& geometry);

 private:
  void verify(Unitarity unitarity);

  Communicator& comm_;
  std::string path_;
  bool ignore_checksum_;
  std::unique_ptr<ParallelFile> file_;
  GaugeHeader header_;
  ChecksumState checksum_ = ChecksumState::absent;
};

/// Reads the lattice size from a file's header. It needs no communication, and does not check the links.
Coord gauge_file_dims(const std::string& path);

}  // namespace ql
