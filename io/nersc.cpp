// NERSC archive files: lines of "KEY = value" between BEGIN_HEADER and END_HEADER, then the body.
#include <map>

#include "base/text.hpp"
#include "io/formats.hpp"

namespace ql::io {
namespace {

constexpr std::int64_t longest_header = 1 << 16;

/// The keys and values of the header. Keys may be in any letter case.
class Entries {
 public:
  explicit Entries(ParallelFile& file) {
    const std::string text = read_bytes(file, 0, longest_header);
    for (std::size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1) {
      const std::string_view line = trimmed(std::string_view(text).substr(start, end - start));
      if (lowered(line) == "end_header") {
        length_ = static_cast<std::int64_t>(end) + 1;
        return;
      }
      if (const auto equals = line.find('='); equals != std::string_view::npos)
        values_[lowered(trimmed(line.substr(0, equals)))] = trimmed(line.substr(equals + 1));
    }
    reject("truncated or damaged: the NERSC header has no END_HEADER line in its first {} bytes", text.size());
  }

  std::int64_t length() const { return length_; }

  std::optional<std::string> find(std::string_view key) const {
    const auto entry = values_.find(lowered(key));
    if (entry == values_.end() || entry->second.empty()) return std::nullopt;
    return entry->second;
  }

  std::string required(std::string_view key) const {
    const auto value = find(key);
    if (!value) reject("the NERSC header has no {}", key);
    return *value;
  }

  std::optional<double> number(std::string_view key) const {
    const auto text = find(key);
    if (!text) return std::nullopt;
    const auto value = parse_real(*text);
    if (!value) reject("the header's {} is '{}', not a number", key, printable(*text));
    return value;
  }

 private:
  std::map<std::string, std::string> values_;
  std::int64_t length_ = 0;
};

void set_number_format(GaugeHeader& header, const std::string& name) {
  for (const int bits : {32, 64}) {
    const std::string bare = fmt::format("ieee{}", bits);
    if (name != bare && name != bare + "big" && name != bare + "little") continue;
    header.real_bytes = bits / 8;
    header.byte_order = name.ends_with("little") ? std::endian::little : std::endian::big;
    // Codes disagree on the byte order of a plain IEEE32 or IEEE64.
    header.byte_order_stated = name != bare;
    return;
  }
  reject("the header's FLOATING_POINT is '{}', not IEEE32 or IEEE64 with BIG or LITTLE", printable(name));
}

}  // namespace

GaugeHeader read_nersc_header(ParallelFile& file) {
  const Entries entries(file);
  GaugeHeader header;
  header.format = "NERSC";
  header.body_offset = entries.length();
  for (int axis = 0; axis < axes; ++axis) {
    const std::string key = fmt::format("DIMENSION_{}", axis + 1);
    header.dims[axis] = extent_value(key, entries.required(key));
  }

  const std::string type = lowered(entries.required("DATATYPE"));
  if (type != "4d_su3_gauge" && type != "4d_su3_gauge_3x3")
    reject("the header's DATATYPE is '{}', not 4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3", printable(type));
  header.rows = type == "4d_su3_gauge" ? 2 : 3;
  set_number_format(header, lowered(entries.find("FLOATING_POINT").value_or("ieee32big")));

  if (const auto checksum = entries.find("CHECKSUM")) {
    header.checksum_kind = ChecksumKind::nersc;
    header.checksum = {checksum_value("CHECKSUM", lowered(*checksum)), 0};
  }
  header.plaquette = entries.number("PLAQUETTE");
  header.link_trace = entries.number("LINK_TRACE");
  header.provenance.label = entries.find("ENSEMBLE_LABEL");
  header.provenance.sequence = sequence_value(entries.find("SEQUENCE_NUMBER").value_or(""));
  std::array<std::string, axes> boundaries;
  for (int axis = 0; axis < axes; ++axis)
    boundaries[axis] = entries.find(fmt::format("BOUNDARY_{}", axis + 1)).value_or("PERIODIC");
  if (std::ranges::any_of(boundaries, [](const std::string& word) { return lowered(word) != "periodic"; }))
    header.provenance.boundaries = boundaries;
  if (const auto words = entries.find("QUARKLINE_BOUNDARY")) header.time_boundary = named_boundary(*words);
  check_body(header, file.size() - header.body_offset);
  return header;
}

// Some readers need exactly one blank on each side of '=', and some need keys that the format calls optional.
Frame nersc_frame(const GaugeHeader& header, const WriteSettings& settings) {
  std::string text = "BEGIN_HEADER\n";
  const auto add = [&](std::string_view key, const auto& value) {
    text += fmt::format("{} = {}\n", key, value);
  };
  add("HDR_VERSION", "1.0");
  add("DATATYPE", header.rows == 2 ? "4D_SU3_GAUGE" : "4D_SU3_GAUGE_3x3");
  add("STORAGE_FORMAT", "1.0");
  for (int axis = 0; axis < axes; ++axis) add(fmt::format("DIMENSION_{}", axis + 1), header.dims[axis]);
  add("LINK_TRACE", fmt::format("{:.10f}", header.link_trace.value_or(0)));
  add("PLAQUETTE", fmt::format("{:.10f}", header.plaquette.value_or(0)));
  const auto& boundaries = settings.provenance.boundaries;
  for (int axis = 0; axis < axes; ++axis)
    add(fmt::format("BOUNDARY_{}", axis + 1), boundaries ? printable((*boundaries)[axis]) : "PERIODIC");
  if (header.time_boundary) add("QUARKLINE_BOUNDARY", header.time_boundary->text());
  add("CHECKSUM", fmt::format("{:08x}", header.checksum[0]));
  add("ENSEMBLE_ID", settings.provenance.label.value_or("unnamed"));
  add("ENSEMBLE_LABEL", settings.provenance.label.value_or("unnamed"));
  add("SEQUENCE_NUMBER", settings.provenance.sequence.value_or(0));
  add("CREATOR", "Quarkline");
  add("FLOATING_POINT", fmt::format("IEEE{}BIG", 8 * header.real_bytes));
  return {text + "END_HEADER\n", ""};
}

}  // namespace ql::io
