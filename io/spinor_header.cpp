#include "io/spinor_header.hpp"

#include "base/text.hpp"
#include "io/formats.hpp"
#include "io/lime_records.hpp"

namespace ql::io {
namespace {

/// This bounds the memory that a header can ask for.
constexpr int most_fields = 1 << 20;

/// The text of a value in the Python dictionary that describes a NumPy array, without its quotes or brackets.
std::string_view npy_value(std::string_view dictionary, std::string_view key) {
  const std::string start = fmt::format("'{}':", key);
  const auto at = dictionary.find(start);
  if (at == std::string_view::npos) reject("its NumPy header is damaged: it has no '{}'", key);
  const std::string_view rest = trimmed(dictionary.substr(at + start.size()));
  if (rest.starts_with('(')) return rest.substr(1, rest.find(')') - 1);
  if (rest.starts_with('\'')) return rest.substr(1, rest.find('\'', 1) - 1);
  return trimmed(rest.substr(0, rest.find_first_of(",}")));
}

void read_npy_shape(SpinorFileInfo& info, std::string_view text) {
  std::vector<int> shape;
  for (const std::string_view word : split(text, ",")) {
    if (word.empty()) continue;
    const std::int64_t extent = parse_integer(word).value_or(0);
    if (extent < 1 || extent > most_fields)
      reject("holds an array of the impossible shape ({})", printable(text));
    shape.push_back(static_cast<int>(extent));
  }
  // These are the axes between x and the colour.
  const std::ptrdiff_t inner = std::ssize(shape) - axes - 2;
  const bool has_spin = inner > 0 && shape[shape.size() - 2] == abi::spins;
  const bool has_s = inner == (has_spin ? 2 : 1);
  if (inner < 0 || inner > (has_spin ? 2 : 1) || shape.back() != abi::colours ||
      (has_s && shape[axes + 1] > max_ls))
    reject("holds an array of shape ({}), but quark fields have the shape (count, t, z, y, x, [s,] [4,] {})",
           printable(text), abi::colours);
  info.count = shape[0];
  info.dims = {shape[4], shape[3], shape[2], shape[1]};
  info.components = has_spin ? abi::spinor_size : abi::colours;
  info.ls = has_s ? shape[axes + 1] : 1;
  check_dims(info.dims);
}

SpinorHeader read_npy_header(ParallelFile& file) {
  // The magic word is followed by two bytes for the version, and by the length of the dictionary.
  constexpr std::int64_t length_offset = npy_magic.size() + 2;
  const std::string start = read_bytes(file, 0, length_offset + 4);
  if (std::ssize(start) < length_offset + 4) reject("truncated in its NumPy header");
  const int version = static_cast<unsigned char>(start[npy_magic.size()]);
  if (version < 1 || version > 3)
    reject("has version {} of NumPy's format, and only 1 to 3 are known", version);
  const std::int64_t text_offset = length_offset + (version == 1 ? 2 : 4);
  const std::int64_t text_bytes = version == 1
                                      ? decode<std::uint16_t>(&start[length_offset], std::endian::little)
                                      : decode<std::uint32_t>(&start[length_offset], std::endian::little);
  const std::int64_t offset = text_offset + text_bytes;
  if (offset > file.size()) reject("truncated in its NumPy header");
  const std::string dictionary = read_bytes(file, text_offset, std::min<std::int64_t>(text_bytes, 1 << 16));

  const std::string_view type = npy_value(dictionary, "descr");
  if (type != "<c16" && type != "<c8" && type != ">c16" && type != ">c8")
    reject("holds an array of the type '{}', not complex128 or complex64", printable(type));
  if (npy_value(dictionary, "fortran_order") != "False")
    reject("holds an array in Fortran's order: save numpy.ascontiguousarray of it");
  SpinorFileInfo info{.format = SpinorFormat::npy, .bits = type.ends_with("c16") ? 64 : 32};
  read_npy_shape(info, npy_value(dictionary, "shape"));

  SpinorHeader header{info,
                      {info.dims, 2 * info.ls * info.components, info.bits / 8,
                       type.starts_with('<') ? std::endian::little : std::endian::big}};
  // The product of a damaged header's numbers may overflow an integer.
  const double needed = static_cast<double>(volume(info.dims)) * header.body.site_bytes() * info.count;
  if (const auto bytes = static_cast<double>(file.size() - offset); bytes != needed)
    reject("{}: its array needs {:.0f} bytes, but there are {:.0f}",
           bytes < needed ? "truncated, or its header is wrong" : "longer than its header says", needed, bytes);
  for (int i = 0; i < info.count; ++i) header.fields.push_back({offset + i * header.body.bytes(), {}});
  return header;
}

/// One field of a SciDAC file, with the records that describe it.
struct ScidacField {
  std::string description{}, user_xml{};
  std::optional<LimeRecord> data{};
  std::optional<ChecksumWords> checksum{};
};

/// `number` counts the fields of the file from 0, sources included.
Body scidac_body(std::string_view description, std::int64_t bytes, const Coord& dims, std::size_t number) {
  const auto value = [&](std::string_view name) { return element(description, name).value_or(""); };
  const std::string_view type = value("datatype");
  if (!type.ends_with("DiracFermion") && !type.ends_with("ColorVector"))
    reject("its SciDAC field {} has the type '{}', and is neither a spinor nor a colour vector", number,
           printable(type));
  if (value("precision") != "F" && value("precision") != "D")
    reject("its SciDAC field {} has the precision '{}', not F or D", number, printable(value("precision")));
  if (!value("recordtype").empty() && value("recordtype") != "0")
    reject("its SciDAC field {} covers only a part of the lattice", number);
  const Body body{dims, 2 * (type.ends_with("DiracFermion") ? abi::spinor_size : abi::colours),
                  value("precision") == "F" ? 4 : 8, std::endian::big, ChecksumKind::scidac};
  if (parse_integer(value("typesize")) != body.site_bytes() || value("datacount") != "1")
    reject("its SciDAC field {} has '{}' items of '{}' bytes at each site, not one of {} bytes for {} colours",
           number, printable(value("datacount")), printable(value("typesize")), body.site_bytes(),
           abi::colours);
  if (bytes != body.bytes())
    reject("its header is wrong: on a {} lattice its SciDAC field {} needs {} bytes, but has {}",
           extents_text(dims), number, body.bytes(), bytes);
  return body;
}

/// Other codes may store the columns of a propagator in another order, and a reader must not mistake them.
void require_column(std::string_view xml, std::size_t column) {
  const auto spin = static_cast<int>(column % abi::spinor_size / abi::colours);
  const auto colour = static_cast<int>(column % abi::colours);
  if (parse_integer(element(xml, "spin").value_or("")) != spin ||
      parse_integer(element(xml, "color").value_or("")) != colour)
    reject("its column {} is not that of spin {} and colour {}, so the propagator is damaged or another code's",
           column, spin, colour);
}

SpinorHeader read_scidac_header(ParallelFile& file) {
  std::string private_xml;
  std::string user_xml;
  std::vector<ScidacField> fields;
  for (const LimeRecord& record : list_records(file)) {
    if (record.type == "scidac-private-file-xml") private_xml = record.text(file);
    if (record.type == "scidac-file-xml") user_xml = record.text(file);
    if (record.type == "scidac-private-record-xml") fields.push_back({record.text(file)});
    if (fields.empty()) continue;
    if (record.type == "scidac-record-xml") fields.back().user_xml = record.text(file);
    if (record.type == "scidac-checksum") fields.back().checksum = scidac_checksum(record.text(file));
    if (!record.holds_data()) continue;
    if (fields.back().data) reject("damaged: the data at byte {} have no description", record.offset);
    fields.back().data = record;
  }
  if (fields.empty()) reject("this LIME file is truncated, or has no SciDAC field");
  const std::optional<std::string_view> type = element(user_xml, "type");
  if (type && *type != usqcd_pairs)
    reject("is a propagator of the type '{}', and only {} is read", printable(*type), usqcd_pairs);

  SpinorHeader header{{.dims = scidac_dims(private_xml), .has_sources = type.has_value()}, {}};
  SpinorFileInfo& info = header.info;
  check_dims(info.dims);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const ScidacField& field = fields[i];
    if (!field.data || !field.checksum)
      reject("truncated or damaged: its SciDAC field {} has no {}", i, field.data ? "checksum" : "data");
    const Body body = scidac_body(field.description, field.data->length, info.dims, i);
    if (i > 0 && (body.site_reals != header.body.site_reals || body.real_bytes != header.body.real_bytes))
      reject("its SciDAC field {} differs from the first in kind or in precision", i);
    header.body = body;
    const bool is_source = info.has_sources && i % 2 == 0;
    if (info.has_sources && !is_source) require_column(field.user_xml, i / 2);
    (is_source ? header.sources : header.fields).push_back({field.data->offset, *field.checksum});
  }
  if (header.sources.size() > header.fields.size()) reject("truncated: its last source has no solution");
  info.count = static_cast<int>(header.fields.size());
  info.components = header.body.site_reals / 2;
  info.bits = 8 * header.body.real_bytes;
  if (const std::string_view label = element(user_xml, "info").value_or(""); !label.empty())
    info.label = unescaped(label);
  return header;
}

}  // namespace

SpinorHeader read_spinor_header(ParallelFile& file) {
  if (file.size() == 0) reject("the file is empty");
  if (const FileKind kind = kind_of(file); kind == FileKind::gauge || kind == FileKind::setup)
    reject("is {}, not {}", noun_of(kind), noun_of(FileKind::spinors));
  const std::string start = read_bytes(file, 0, npy_magic.size());
  if (start == npy_magic) return read_npy_header(file);
  if (start.starts_with(encoded(lime_magic, std::endian::big))) return read_scidac_header(file);
  reject("not a SciDAC or NumPy file of quark fields");
}

}  // namespace ql::io
