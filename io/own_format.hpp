// The library's own file formats share these parts: a text header that gives a version, and fields with
// checksums.
#pragma once

#include <string>
#include <vector>

#include "base/options.hpp"
#include "io/lattice_writer.hpp"

namespace ql::io {

constexpr std::int64_t own_header_bytes = 256;

struct OwnFormat {
  std::string_view magic;
  int version;
  /// What error messages call such a file.
  std::string_view noun;
  std::span<const OptionSpec> keys;

  /// Returns the header of a new file. `lines` must hold a key=value line for each key.
  std::string header(std::string_view lines) const;
  struct Header {
    int version;
    Options words;
  };
  /// Rejects another format, a later version, and a header that lacks a key.
  Header read_header(ParallelFile& file, std::int64_t offset = 0) const;
  /// Fails with Status::mismatch unless `stored` equals `needed`. The message calls the quantity `what`.
  void require(std::string_view what, const std::string& stored, const std::string& needed) const;
};

void require_size(const ParallelFile& file, std::int64_t expected);

/// Describes a little-endian field in the plain layout, with `numbers` complex numbers per site.
Body own_body(const Coord& dims, int numbers, int real_bytes, Sites sites);
/// The size of a body together with the two checksum words that follow it.
inline std::int64_t checked_bytes(const Body& body) { return body.bytes() + 8; }

/// These two write and read a body with its checksum. Each rank passes or gets its own sites. Collective.
void append_checked(LatticeWriter& writer, const Body& body, std::span<const std::complex<double>> block);
std::vector<std::complex<double>> read_checked(Communicator& comm, ParallelFile& file, std::int64_t offset,
                                               const Body& body, const Geometry& geometry,
                                               std::string_view what);

}  // namespace ql::io
