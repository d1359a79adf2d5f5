// What the header of a gauge file says, in terms common to all formats.
//
// Every format read here has the standard body: [t][z][y][x][mu][row][column] of complex numbers.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/coord.hpp"
#include "comm/input_file.hpp"

namespace ql {

enum class ChecksumKind { none, nersc, milc, scidac };

struct GaugeHeader {
  std::string format;
  Coord dims{};
  std::int64_t body_offset = 0;
  int real_bytes = 0;
  int rows = 3;  ///< If 2, the third is the conjugate of their cross product.
  std::endian byte_order = std::endian::big;
  bool byte_order_stated = true;

  ChecksumKind checksum_kind = ChecksumKind::none;
  std::array<std::uint32_t, 2> checksum{};
  std::optional<double> plaquette, link_trace;

  int site_reals() const { return axes * rows * 3 * 2; }
  int site_bytes() const { return site_reals() * real_bytes; }
};

/// Recognises the format by content, and checks that the header agrees with the length of the file. `dims` is
/// for a file that stores none, and must agree with one that does.
GaugeHeader read_header(InputFile& file, const std::optional<Coord>& dims);

}  // namespace ql
