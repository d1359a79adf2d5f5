// Reads ILDG and SciDAC files. They are a sequence of LIME records, of which some hold XML and one holds the
// body.
#include <map>
#include <vector>

#include "base/text.hpp"
#include "io/formats.hpp"
#include "io/lime_records.hpp"

namespace ql::io {
namespace {

/// The XML records that describe one field.
struct Description {
  std::string ildg_format, scidac_file, scidac_record, user_record;
  /// The records in which Grid and tmLQCD describe the links.
  std::string grid_format, xlf_info;
};

/// A SciDAC file may hold other fields too. A record of links has four matrices per site, or one array of four.
bool holds_links(const LimeRecord& record, const Description& description) {
  if (record.type == "ildg-binary-data") return true;
  const auto number = [&](std::string_view name) {
    return parse_integer(element(description.scidac_record, name).value_or("")).value_or(0);
  };
  const auto precision = element(description.scidac_record, "precision");
  const std::int64_t matrix_bytes = precision == "F" ? 72 : 144;
  return (number("typesize") == matrix_bytes && number("datacount") == axes) ||
         (number("typesize") == axes * matrix_bytes && number("datacount") == 1);
}

std::optional<Coord> stored_dims(const Description& description) {
  const auto scidac =
      description.scidac_file.empty() ? std::nullopt : std::optional(scidac_dims(description.scidac_file));
  if (description.ildg_format.empty()) return scidac;
  Coord dims{};
  for (int axis = 0; axis < axes; ++axis) {
    const std::string name{'l', axis_names[axis]};
    dims[axis] = extent_value(name, required(description.ildg_format, name, "ildg-format"));
  }
  if (scidac && *scidac != dims)
    reject("its header is wrong: the ILDG record gives the size {}, and the SciDAC record {}",
           extents_text(dims), extents_text(*scidac));
  return dims;
}

std::optional<int> stored_real_bytes(const Description& description) {
  auto precision = element(description.ildg_format, "precision");
  if (!precision) precision = element(description.scidac_record, "precision");
  if (!precision) return std::nullopt;
  if (precision == "32" || precision == "F") return 4;
  if (precision == "64" || precision == "D") return 8;
  reject("the header's precision is '{}', not 32 or 64 bits", printable(*precision));
}

/// Returns the first nonzero number among `places`. Writers that have not measured a value leave it empty or
/// zero.
std::optional<double> stated_figure(std::initializer_list<std::optional<std::string_view>> places) {
  for (const auto& text : places)
    if (const auto figure = parse_real(text.value_or("")); figure && *figure != 0) return figure;
  return std::nullopt;
}

void read_figures(GaugeHeader& header, const Description& description) {
  std::optional<std::string_view> from_xlf;
  for (const std::string_view line : lines_of(description.xlf_info))
    if (const auto sides = split(line, "="); sides.size() == 2 && sides[0] == "plaquette") from_xlf = sides[1];
  header.plaquette = stated_figure(
      {element(description.user_record, "plaq"), element(description.grid_format, "plaquette"), from_xlf});
  header.link_trace = stated_figure(
      {element(description.user_record, "linktr"), element(description.grid_format, "link_trace")});
}

GaugeHeader describe(const LimeRecord& data, const Description& description,
                     const std::optional<Coord>& given) {
  if (const auto field = element(description.ildg_format, "field"); field && lowered(*field) != "su3gauge")
    reject("holds the ILDG field '{}', not su3gauge", printable(*field));
  const std::optional<Coord> stored = stored_dims(description);
  const std::optional<Coord>& dims = stored ? stored : given;
  if (!dims) refuse("stores no lattice size: give it with --lattice XxYxZxT");
  check_dims(*dims);

  GaugeHeader header;
  header.format = data.type == "ildg-binary-data" ? "ILDG" : "SciDAC";
  header.dims = *dims;
  header.dims_stated = stored.has_value();
  header.fat_links =
      description.user_record.starts_with("Fat links") || description.user_record.starts_with("Long links");
  header.body_offset = data.offset;
  const std::int64_t reals = volume(header.dims) * header.body().site_reals;
  header.real_bytes = stored_real_bytes(description).value_or(data.length == 4 * reals ? 4 : 8);
  if (!stored && data.length != header.real_bytes * reals)
    reject("its {} bytes of links do not fit the lattice {}", data.length, extents_text(header.dims));
  check_body(header, data.length);
  // The plaquette and link trace in a file of fat or long links are those of the thin links.
  if (!header.fat_links) read_figures(header, description);
  if (const auto label = element(description.user_record, "label")) header.provenance.label = unescaped(*label);
  if (const auto boundaries = element(description.user_record, "boundaries"))
    if (const auto words = split(*boundaries, ","); words.size() == axes)
      std::ranges::transform(words, header.provenance.boundaries.emplace().begin(), unescaped);
  if (const auto words = element(description.user_record, "quarklineBoundary"))
    header.time_boundary = named_boundary(*words);
  header.provenance.sequence = sequence_value(element(description.user_record, "sequence").value_or(""));
  return header;
}

}  // namespace

FileKind kind_of_lime(ParallelFile& file) {
  Description description;
  int fields = 0;
  int links = 0;
  int spinors = 0;
  for (const LimeRecord& record : list_records(file)) {
    if (record.type == "scidac-private-record-xml") description.scidac_record = record.text(file);
    if (!record.holds_data()) continue;
    const std::string_view type = element(description.scidac_record, "datatype").value_or("");
    ++fields;
    links += holds_links(record, description) ? 1 : 0;
    spinors += type.ends_with("DiracFermion") || type.ends_with("ColorVector") ? 1 : 0;
  }
  if (fields == 1 && links == 1) return FileKind::gauge;
  return fields > 0 && spinors == fields && links == 0 ? FileKind::spinors : FileKind::other;
}

GaugeHeader read_lime_header(ParallelFile& file, const std::optional<Coord>& dims) {
  Description description;
  const std::map<std::string_view, std::string*> places{
      {"ildg-format", &description.ildg_format},
      {"scidac-private-file-xml", &description.scidac_file},
      {"scidac-private-record-xml", &description.scidac_record},
      {"scidac-record-xml", &description.user_record},
      {"grid-format", &description.grid_format},
      {"xlf-info", &description.xlf_info}};
  std::optional<GaugeHeader> header;
  std::optional<std::string> lfn;
  for (const LimeRecord& record : list_records(file)) {
    if (record.holds_data()) {
      if (header) break;
      if (holds_links(record, description)) header = describe(record, description, dims);
    } else if (const auto place = places.find(record.type); place != places.end()) {
      *place->second = record.text(file);
    } else if (record.type == "ildg-data-lfn") {
      const std::string text = record.text(file);
      lfn = text.substr(0, text.find('\0'));
    } else if (record.type == "scidac-checksum" && header) {
      header->checksum_kind = ChecksumKind::scidac;
      header->checksum = scidac_checksum(record.text(file));
    }
  }
  if (!header) reject("this LIME file has no record of gauge links");
  header->provenance.lfn = lfn;
  return *header;
}

}  // namespace ql::io
