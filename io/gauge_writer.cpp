#include "io/gauge_writer.hpp"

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

}  // namespace

void check_writable(const WriteSettings& settings) {
  using enum GaugeFormat;
  const GaugeFormat format = settings.format;
  const auto lacks = [&](bool wanted, std::string_view what) {
    if (wanted) refuse("the {} format has no {}", name_of(format), what);
  };
  lacks(settings.bits == 64 && format == milc, "precision=64");
  lacks(settings.bits == 32 && format == openqcd, "precision=32");
  lacks(settings.rows == 2 && format != nersc, "rows=2");
  lacks(settings.lfn && format != ildg, "lfn");
  lacks(settings.label && format != ildg && format != nersc, "label");
  lacks(settings.sequence && format != ildg && format != nersc, "sequence");
  // Some readers end the header at the first line that contains these words.
  lacks(format == nersc && settings.label.value_or("").find("END_HEADER") != std::string::npos,
        "place for a label that contains END_HEADER");
}

GaugeHeader header_to_write(const WriteSettings& settings, const Coord& dims) {
  using enum io::ChecksumKind;
  if (settings.format == GaugeFormat::openqcd) return io::openqcd_header(dims);
  GaugeHeader header;
  header.format = name_of(settings.format);
  header.dims = dims;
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
