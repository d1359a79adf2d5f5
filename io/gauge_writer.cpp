#include "io/gauge_writer.hpp"

#include "base/text.hpp"
#include "io/formats.hpp"

namespace ql {
namespace {

const char* name_of(GaugeFormat format) {
  return std::array{"ILDG", "NERSC", "MILC", "openQCD"}[static_cast<int>(format)];
}

io::Frame frame_of(const GaugeHeader& header, const WriteSettings& settings) {
  switch (settings.format) {
    case GaugeFormat::ildg: return io::ildg_frame(header, settings);
    case GaugeFormat::nersc: return io::nersc_frame(header, settings);
    case GaugeFormat::milc: return io::milc_frame(header);
    case GaugeFormat::openqcd: break;
  }
  return io::openqcd_frame(header);
}

void drop_third_rows(std::vector<std::complex<double>>& links) {
  std::size_t kept = 0;
  for (std::size_t k = 0; k < links.size(); ++k)
    if (k % 9 < 6) links[kept++] = links[k];
  links.resize(kept);
}

/// Names the first setting that the chosen format cannot store, if there is one.
std::optional<std::string_view> misfit(const WriteSettings& settings) {
  using enum GaugeFormat;
  const GaugeFormat format = settings.format;
  const auto& [label, lfn, sequence, boundaries] = settings.provenance;
  if (settings.bits == 64 && format == milc) return "precision=64";
  if (settings.bits == 32 && format == openqcd) return "precision=32";
  if (settings.rows == 2 && format != nersc) return "rows=2";
  if (lfn && format != ildg) return "lfn";
  if (label && format != ildg && format != nersc) return "label";
  if (sequence && format != ildg && format != nersc) return "sequence";
  if (boundaries && format != ildg && format != nersc) return "place for boundaries";
  if (label && std::ranges::any_of(*label, is_control)) return "place for a label of several lines";
  // Some readers end the header at the first line that contains END_HEADER, and QDP++ cannot read a longer
  // line.
  if (label && format == nersc && (label->find("END_HEADER") != std::string::npos || label->size() > 110))
    return "place for a label that contains END_HEADER, or has more than 110 bytes";
  return std::nullopt;
}

}  // namespace

void check_writable(const WriteSettings& settings) {
  require_three_colours();
  if (const auto what = misfit(settings)) refuse("the {} format has no {}", name_of(settings.format), *what);
}

void check_writable(GaugeFormat format, const TimeBoundary& boundary) {
  if (format == GaugeFormat::milc && boundary.ends_sf())
    refuse("the MILC format has no place for time_boundary={}: write openqcd, ildg or nersc", boundary.name());
}

void inherit(WriteSettings& settings, const Provenance& read) {
  const auto take = [&](auto member) {
    auto& own = settings.provenance.*member;
    if (own) return;
    own = read.*member;
    if (misfit(settings)) own.reset();
  };
  take(&Provenance::label);
  take(&Provenance::lfn);
  take(&Provenance::sequence);
  take(&Provenance::boundaries);
}

GaugeHeader header_to_write(const WriteSettings& settings, const Geometry& geometry) {
  using enum io::ChecksumKind;
  check_writable(settings.format, geometry.time_boundary);
  if (settings.format == GaugeFormat::openqcd) return io::openqcd_header(geometry.global);
  GaugeHeader header;
  header.format = name_of(settings.format);
  header.dims = geometry.global;
  if (!geometry.time_boundary.is_periodic()) header.time_boundary = geometry.time_boundary;
  header.real_bytes = settings.bits.value_or(settings.format == GaugeFormat::milc ? 32 : 64) / 8;
  header.rows = settings.rows;
  header.checksum_kind = std::array{scidac, nersc, milc}[static_cast<int>(settings.format)];
  return header;
}

void write_gauge_file(io::LatticeWriter& writer, const WriteSettings& settings, GaugeHeader header,
                      std::vector<std::complex<double>> block) {
  if (header.rows == 2) drop_third_rows(block);
  writer.append(header.body(), block, [&](const io::ChecksumWords& checksum) {
    header.checksum = checksum;
    return frame_of(header, settings);
  });
  writer.commit();
}

}  // namespace ql
