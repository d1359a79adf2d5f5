// openQCD and DDalphaAMG files hold four extents, the mean of Re tr P, and then the links as little-endian
// doubles.
//
// Both formats have the same header and length. A file that is read in the wrong one of them gives unitary
// links, but a wrong field. Only the plaquette tells them apart.
#include <cmath>
#include <vector>

#include "io/formats.hpp"
#include "io/plaquette_sample.hpp"

namespace ql::io {
namespace {

constexpr auto little = std::endian::little;
constexpr std::int64_t header_bytes = 24;
constexpr int plaquette_at = 16;
constexpr AxisOrder z_fastest{3, 0, 1, 2};

/// Extents, directions and sites all follow `order`.
GaugeHeader header_of(const char* format, const AxisOrder& order, Sites sites) {
  GaugeHeader header;
  header.format = format;
  header.body_offset = header_bytes;
  header.layout.array.sites.axis_order = header.layout.direction_order = order;
  header.layout.sites = sites;
  header.real_bytes = 8;
  header.byte_order = little;
  header.accuracy = 1e-10;
  return header;
}

/// Whether the sample's mean plaquette is within eight standard errors of the plaquette in the header.
bool fits(const PlaquetteSample& sample, const GaugeHeader& header) {
  return std::abs(sample.mean() - header.plaquette.value_or(0)) <= 8 * sample.error() + header.accuracy;
}

/// Chooses between two readings of a file. It returns `first`, unless only `second` gives the plaquette in the
/// header. A few dozen sites are enough to decide, unless the links are random.
GaugeHeader fitting(ParallelFile& file, const GaugeHeader& first, const GaugeHeader& second) {
  PlaquetteSample a(file, first);
  PlaquetteSample b(file, second);
  for (std::int64_t more = 64; !a.is_complete() && (more > 1 || (fits(a, first) && fits(b, second)));
       more = 1) {
    a.add_sites(more);
    b.add_sites(more);
  }
  if (fits(a, first)) return first;
  // The header of a file with Schroedinger-functional boundaries fits neither reading. With random links the
  // second may merely have been slower to show that.
  b.add_sites(1024);
  return fits(b, second) ? second : first;
}

}  // namespace

bool starts_like_openqcd(std::string_view start) {
  if (std::ssize(start) < plaquette_at) return false;
  for (int offset = 0; offset < plaquette_at; offset += 4) {
    const auto extent = decode<std::int32_t>(&start[offset], little);
    if (extent < 1 || extent > max_extent) return false;
  }
  return true;
}

GaugeHeader openqcd_header(const Coord& dims) {
  GaugeHeader header = header_of("openQCD", z_fastest, Sites::odd);
  header.dims = dims;
  return header;
}

GaugeHeader read_openqcd_header(ParallelFile& file, const ReadSettings& settings) {
  const std::string bytes = read_bytes(file, 0, header_bytes);
  if (std::ssize(bytes) < header_bytes)
    reject("truncated: an openQCD header has {} bytes, but there are {}", header_bytes, bytes.size());
  std::vector<GaugeHeader> readings;
  if (settings.read_as != ReadAs::ddalphaamg) readings.push_back(openqcd_header({}));
  if (settings.read_as != ReadAs::openqcd) readings.push_back(header_of("DDalphaAMG", x_fastest, Sites::all));
  for (GaugeHeader& header : readings) {
    for (std::size_t i = 0; i < axes; ++i)
      header.dims[header.layout.direction_order[i]] = decode<std::int32_t>(&bytes[4 * i], little);
    header.plaquette = decode<double>(&bytes[plaquette_at], little) / 3;
    header.format_inferred = readings.size() > 1;
  }
  if (std::ranges::any_of(readings[0].dims, [](int extent) { return extent % 2 != 0; }))
    reject("holds a {} lattice, but every extent must be even", extents_text(readings[0].dims));
  check_body(readings[0], file.size() - header_bytes);
  if (readings.size() == 1) return readings[0];
  // Unit links fit both readings, and then only the caller's extents can decide.
  if (settings.dims == readings[1].dims && settings.dims != readings[0].dims)
    std::swap(readings[0], readings[1]);
  return fitting(file, readings[0], readings[1]);
}

Frame openqcd_frame(const GaugeHeader& header) {
  std::string bytes;
  for (const int axis : z_fastest) bytes += encoded<std::int32_t>(header.dims[axis], little);
  return {bytes + encoded(3 * header.plaquette.value_or(0), little), ""};
}

}  // namespace ql::io
