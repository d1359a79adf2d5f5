// What the header of a gauge file says, in terms common to all formats.
#pragma once

#include <optional>
#include <string>

#include "comm/parallel_file.hpp"
#include "io/body.hpp"
#include "lattice/layout/link_layout.hpp"

namespace ql {

/// openQCD and DDalphaAMG files have the same header and length, but differ in the order of their links.
enum class ReadAs { automatic, openqcd, ddalphaamg };

enum class Unitarity {
  verify,
  /// Skips the check for a file that says it holds fat or long links, as MILC's files of such links do.
  verify_unless_fat,
  ignore,
};

struct ReadSettings {
  /// The lattice size, for a file that stores none. If the file does store a size, the two must agree.
  std::optional<Coord> dims;
  bool ignore_checksum = false;
  ReadAs read_as = ReadAs::automatic;
  Unitarity unitarity = Unitarity::verify;
};

/// What a file says about the origin of its links.
struct Provenance {
  std::optional<std::string> label, lfn;
  std::optional<int> sequence;
  /// A NERSC header's BOUNDARY_1 to BOUNDARY_4, unless all are PERIODIC. The library only passes them on.
  std::optional<std::array<std::string, axes>> boundaries{};
};

struct GaugeHeader {
  std::string format;
  /// Whether the format was inferred from the plaquette alone.
  bool format_inferred = false;
  Coord dims{};
  /// Whether the file itself gives `dims`.
  bool dims_stated = true;
  /// Whether the file says that its links are the fat or long links of a staggered action.
  bool fat_links = false;
  std::int64_t body_offset = 0;
  /// The layout of the body, once its numbers are converted to doubles and its links have three rows.
  LinkLayout layout{};
  int real_bytes = 0;
  /// The rows stored of each link. If there are two, the third is the conjugate of their cross product.
  int rows = 3;
  std::endian byte_order = std::endian::big;
  bool byte_order_stated = true;

  io::ChecksumKind checksum_kind = io::ChecksumKind::none;
  io::ChecksumWords checksum{};
  std::optional<double> plaquette, link_trace;
  /// The accuracy of `plaquette` and `link_trace`. Text headers give as few as five digits.
  double accuracy = 2e-5;
  Provenance provenance;
  /// The boundary in time that the header names. Only our own ILDG and NERSC files do, unless it is periodic.
  std::optional<TimeBoundary> time_boundary;

  /// Whether `plaquette` includes the loops along a Schroedinger-functional boundary that the file does not
  /// store, as openQCD's does. It then confirms that boundary's angles.
  bool counts_far_slice() const { return layout.sites == Sites::odd; }

  io::Body body() const {
    return {dims,          layout.links_per_site() * rows * 3 * 2, real_bytes,  byte_order,
            checksum_kind, layout.array.sites.axis_order,          layout.sites};
  }
};

/// Fails in a build for another gauge group, because the file formats hold only SU(3) links.
void require_three_colours();

/// Reads the words with which a header names its boundary in time.
TimeBoundary named_boundary(std::string_view words);

/// Recognises the format by content, and checks that the header agrees with the length of the file.
GaugeHeader read_header(ParallelFile& file, const ReadSettings& settings);

}  // namespace ql
