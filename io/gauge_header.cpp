#include "io/gauge_header.hpp"

#include <limits>

#include "base/text.hpp"
#include "io/formats.hpp"
#include "lattice/geometry/geometry.hpp"

namespace ql {
namespace io {

std::string read_bytes(ParallelFile& file, std::int64_t offset, std::int64_t count) {
  std::string bytes(std::clamp<std::int64_t>(file.size() - offset, 0, count), '\0');
  if (!bytes.empty()) file.read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void check_dims(const Coord& dims) {
  // The bound on the volume keeps the size in bytes of any body within 63 bits.
  if (!inside(dims - Coord{1, 1, 1, 1}, {max_extent, max_extent, max_extent, max_extent}) ||
      volume(dims) > std::int64_t{1} << 50)
    reject("the header gives the impossible size {}", extents_text(dims));
}

void check_body(const GaugeHeader& header, std::int64_t bytes) {
  check_dims(header.dims);
  const std::int64_t needed = header.body().bytes();
  if (bytes == needed) return;
  reject("{}: a {} lattice in {} bits needs {} bytes of links, but there are {}",
         bytes < needed ? "truncated, or its header is wrong" : "longer than its header says",
         extents_text(header.dims), 8 * header.real_bytes, needed, bytes);
}

int extent_value(std::string_view key, std::string_view text) {
  const auto value = parse_integer(text);
  if (!value || *value < 1 || *value > max_extent)
    reject("the header's {} is '{}', not an extent from 1 to {}", key, printable(text), max_extent);
  return static_cast<int>(*value);
}

std::optional<int> sequence_value(std::string_view text) {
  const std::int64_t value = parse_integer(text).value_or(-1);
  return value >= 0 && std::in_range<int>(value) ? std::optional(static_cast<int>(value)) : std::nullopt;
}

std::uint32_t checksum_value(std::string_view key, std::string_view text) {
  const std::string digits = lowered(trimmed(text));
  const auto value = parse_integer(std::string_view(digits).substr(digits.starts_with("0x") ? 2 : 0), 16);
  if (!value || *value < 0 || *value > std::numeric_limits<std::uint32_t>::max())
    reject("the header's {} is '{}', not a 32-bit hexadecimal number", key, printable(text));
  return static_cast<std::uint32_t>(*value);
}

}  // namespace io

namespace {

GaugeHeader read_any_header(ParallelFile& file, const ReadSettings& settings) {
  if (file.size() == 0) io::reject("the file is empty");
  const std::string start = io::read_bytes(file, 0, 64);
  if (start.size() >= 4) {
    if (io::decode<std::uint32_t>(start.data(), std::endian::big) == io::lime_magic)
      return io::read_lime_header(file, settings.dims);
    for (const std::endian order : {std::endian::big, std::endian::little})
      if (io::decode<std::uint32_t>(start.data(), order) == io::milc_magic)
        return io::read_milc_header(file, order);
  }
  if (lowered(start).find("begin_header") != std::string::npos) return io::read_nersc_header(file);
  if (io::starts_like_openqcd(start)) return io::read_openqcd_header(file, settings);
  io::reject("not a NERSC, MILC, ILDG, SciDAC, openQCD or DDalphaAMG gauge file");
}

}  // namespace

void require_three_colours() {
  if (abi::colours != 3)
    fail(Status::unsupported,
         "gauge files hold SU(3) links, and this library is built for SU({}): import or generate the links",
         abi::colours);
}

TimeBoundary named_boundary(std::string_view words) {
  try {
    return TimeBoundary::from(Options({"time boundary", time_boundary_specs}, words));
  } catch (const Error& error) {
    io::reject("the header's time boundary is damaged: {}", error.what());
  }
}

GaugeHeader read_header(ParallelFile& file, const ReadSettings& settings) {
  GaugeHeader header = read_any_header(file, settings);
  const std::optional<Coord>& dims = settings.dims;
  if (dims && *dims != header.dims)
    io::reject("holds a {} lattice, not {}", extents_text(header.dims), extents_text(*dims));
  return header;
}

}  // namespace ql
