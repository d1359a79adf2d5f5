// What the header of a gauge file says, in terms common to all formats.
#pragma once

#include <optional>
#include <string>

#include "comm/parallel_file.hpp"
#include "io/body.hpp"
#include "lattice/layout/link_layout.hpp"

namespace ql {

/// Two formats have the same header and length, and differ in the order of their links.
enum class ReadAs { automatic, openqcd, ddalphaamg };

enum class Unitarity {
  verify,
  /// MILC's files of fat and long links say that they hold such links.
  verify_unless_fat,
  ignore,
};

struct ReadSettings {
  /// For a file that stores no size. If it does, they must agree.
  std::optional<Coord> dims;
  bool ignore_checksum = false;
  ReadAs read_as = ReadAs::automatic;
  Unitarity unitarity = Unitarity::verify;
};

/// What a file says of where its links come from.
struct Provenance {
  std::optional<std::string> label, lfn;
  std::optional<int> sequence;
  /// A NERSC header's BOUNDARY_1 to BOUNDARY_4, unless all are PERIODIC. The library only passes them on.
  std::optional<std::array<std::string, axes>> boundaries{};
};

struct GaugeHeader {
  std::string format;
  /// Whether only the plaquette vouches for the format.
  bool format_inferred = false;
  Coord dims{};
  /// Whether the file itself gives those extents.
  bool dims_stated = true;
  /// Whether it says that its links are the fat or long ones of a staggered action.
  bool fat_links = false;
  std::int64_t body_offset = 0;
  /// Of the body, once its numbers are doubles and its links have three rows.
  LinkLayout layout{};
  int real_bytes = 0;
  int rows = 3;  ///< If 2, the third is the conjugate of their cross product.
  std::endian byte_order = std::endian::big;
  bool byte_order_stated = true;

  io::ChecksumKind checksum_kind = io::ChecksumKind::none;
  io::ChecksumWords checksum{};
  std::optional<double> plaquette, link_trace;
  /// Of those two. Text headers give as few as five digits.
  double accuracy = 2e-5;
  Provenance provenance;

  io::Body body() const {
    return {dims,          layout.links_per_site() * rows * 3 * 2, real_bytes,  byte_order,
            checksum_kind, layout.array.sites.axis_order,          layout.sites};
  }
};

/// Refuses in a build for another group: the formats hold SU(3) alone.
void require_three_colours();

/// Recognises the format by content, and checks that the header agrees with the length of the file.
GaugeHeader read_header(ParallelFile& file, const ReadSettings& settings);

}  // namespace ql
