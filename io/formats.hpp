// Reads and writes the header of each file format, with the helpers that the formats share.
#pragma once

#include <vector>

#include "base/error.hpp"
#include "io/file_kind.hpp"
#include "io/gauge_header.hpp"
#include "io/gauge_writer.hpp"

namespace ql::io {

constexpr std::uint32_t lime_magic = 0x456789ab;
constexpr std::uint32_t milc_magic = 20103;
constexpr std::string_view npy_magic = "\x93NUMPY";
/// The type of USQCD propagator in which each solution follows its source.
constexpr std::string_view usqcd_pairs = "USQCD_DiracFermion_Source_Sink_Pairs";
constexpr std::string_view setup_magic = "quarkline-multigrid";

GaugeHeader read_nersc_header(ParallelFile& file);
GaugeHeader read_milc_header(ParallelFile& file, std::endian order);
/// Reads the header of an ILDG or SciDAC file.
GaugeHeader read_lime_header(ParallelFile& file, const std::optional<Coord>& dims);
FileKind kind_of_lime(ParallelFile& file);
/// Whether the first bytes could be those of an openQCD or DDalphaAMG file. These formats have no magic number.
bool starts_like_openqcd(std::string_view start);
GaugeHeader read_openqcd_header(ParallelFile& file, const ReadSettings& settings);
/// Returns the header of an openQCD file of this size, with the plaquette not yet set.
GaugeHeader openqcd_header(const Coord& dims);

Frame nersc_frame(const GaugeHeader& header, const WriteSettings& settings);
Frame milc_frame(const GaugeHeader& header);
Frame ildg_frame(const GaugeHeader& header, const WriteSettings& settings);
Frame openqcd_frame(const GaugeHeader& header);

template <class... Args>
[[noreturn]] void reject(fmt::format_string<Args...> format, Args&&... args) {
  fail(Status::bad_file, format, std::forward<Args>(args)...);
}

/// Runs `work`, and puts the path before the message of any Error that it throws.
template <class Work>
auto naming(const std::string& path, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.status(), fmt::format("{}: {}", path, error.what()));
  }
}

/// Reads `count` bytes, or fewer if the file ends first.
std::string read_bytes(ParallelFile& file, std::int64_t offset, std::int64_t count);

/// Calls visit(position, bytes of the site) for each site in a range of positions, of the body at this offset.
template <class Visit>
void stream_sites(ParallelFile& file, std::int64_t offset, const Body& body, Range sites, const Visit& visit) {
  const std::int64_t size = body.site_bytes();
  std::vector<std::byte> buffer;
  for (std::int64_t first = sites.begin; first < sites.end; first += longest_run) {
    const std::int64_t count = std::min(longest_run, sites.end - first);
    buffer.resize(count * size);
    file.read(offset + first * size, buffer);
    for (std::int64_t i = 0; i < count; ++i) visit(first + i, &buffer[i * size]);
  }
}

/// Rejects extents that no lattice has, before anything is computed from them.
void check_dims(const Coord& dims);
/// Rejects a body that is not as long as the header implies.
void check_body(const GaugeHeader& header, std::int64_t bytes);

/// These two parse an extent and a hexadecimal checksum from a header. They reject a bad value, naming its key.
int extent_value(std::string_view key, std::string_view text);
std::uint32_t checksum_value(std::string_view key, std::string_view text);
/// Parses the sequence number of a configuration. The result is empty if the text is not such a number.
std::optional<int> sequence_value(std::string_view text);

}  // namespace ql::io
