#include "io/lime_writer.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "io/formats.hpp"

namespace ql::io {
namespace {

enum Place : std::uint16_t { within_message = 0, first_in_message = 0x8000, last_in_message = 0x4000 };

std::string record_head(Place place, std::string type, std::uint64_t length) {
  constexpr auto big = std::endian::big;
  constexpr std::uint16_t version = 1;
  type.resize(128);
  return encoded(lime_magic, big) + encoded(version, big) + encoded(place, big) + encoded(length, big) + type;
}

/// Readers expect the text to end in a NUL that its length counts.
std::string text_record(Place place, const std::string& type, std::string text) {
  const std::size_t length = text.size() + 1;
  text.resize((length + 7) / 8 * 8);
  return record_head(place, type, length) + text;
}

std::string xml_record(Place place, const std::string& type, std::string_view root) {
  return text_record(place, type, fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>{})", root));
}

/// A SciDAC data type, of which each site holds `count` items.
struct Datum {
  std::string_view family, name;
  int spins, count;
};

/// `extra` holds the records that go between the field's description and its data.
Frame field_frame(const Body& body, const ChecksumWords& checksum, const Datum& datum,
                  std::string_view user_xml, const std::string& extra, const std::string& data_type) {
  const char precision = body.real_bytes == 4 ? 'F' : 'D';
  const std::string description = fmt::format(
      "<scidacRecord><version>1.1</version><date></date><recordtype>0</recordtype>"
      "<datatype>{0}_{1}{6}_{2}</datatype><precision>{1}</precision><colors>{6}</colors><spins>{3}</spins>"
      "<typesize>{4}</typesize><datacount>{5}</datacount></scidacRecord>",
      datum.family, precision, datum.name, datum.spins, body.site_bytes() / datum.count, datum.count,
      abi::colours);
  const std::string sums =
      fmt::format("<scidacChecksum><version>1.0</version><suma>{:x}</suma><sumb>{:x}</sumb></scidacChecksum>",
                  checksum[0], checksum[1]);
  // Complex numbers fill multiples of 8 bytes, so the data need no padding.
  return {xml_record(first_in_message, "scidac-private-record-xml", description) +
              xml_record(within_message, "scidac-record-xml", user_xml) + extra +
              record_head(within_message, data_type, body.bytes()),
          xml_record(last_in_message, "scidac-checksum", sums)};
}

}  // namespace

std::string xml_element(std::string_view name, std::string_view value) {
  std::string text;
  for (const char c : as_utf8(value))
    text += c == '&'   ? "&amp;"
            : c == '<' ? "&lt;"
            : c == '>' ? "&gt;"
                       : std::string(1, is_control(c) ? ' ' : c);
  // XML forbids U+FFFE and U+FFFF, so they become the replacement character.
  for (const char* const banned : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"})
    for (std::size_t at = 0; (at = text.find(banned, at)) != std::string::npos;) text[at + 2] = '\xBD';
  return fmt::format("<{0}>{1}</{0}>", name, text);
}

std::string scidac_file_records(const Coord& dims, std::string_view user_xml) {
  return xml_record(first_in_message, "scidac-private-file-xml",
                    fmt::format("<scidacFile><version>1.1</version><spacetime>4</spacetime>"
                                "<dims>{} {} {} {} </dims><volfmt>0</volfmt></scidacFile>",
                                dims[0], dims[1], dims[2], dims[3])) +
         xml_record(last_in_message, "scidac-file-xml", user_xml);
}

Frame scidac_spinor_frame(const Body& body, const ChecksumWords& checksum, std::string_view user_xml) {
  const Datum datum = body.site_reals == 2 * abi::colours ? Datum{"USQCD", "ColorVector", 1, 1}
                                                          : Datum{"USQCD", "DiracFermion", 4, 1};
  return field_frame(body, checksum, datum, user_xml, "", "scidac-binary-data");
}

Frame ildg_frame(const GaugeHeader& header, const WriteSettings& settings) {
  const Coord& dims = header.dims;
  const auto& [label, lfn, sequence, boundaries] = settings.provenance;
  std::string ildg =
      xml_record(within_message, "ildg-format",
                 fmt::format(R"(<ildgFormat xmlns="http://www.lqcd.org/ildg" )"
                             R"(xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" )"
                             R"(xsi:schemaLocation="http://www.lqcd.org/ildg/filefmt.xsd">)"
                             "<version>1.0</version><field>su3gauge</field><precision>{}</precision>"
                             "<lx>{}</lx><ly>{}</ly><lz>{}</lz><lt>{}</lt></ildgFormat>",
                             8 * header.real_bytes, dims[0], dims[1], dims[2], dims[3]));
  // Grid aborts on a file without this record.
  ildg += text_record(within_message, "ildg-data-lfn", lfn.value_or("unnamed"));

  std::string info;
  if (label) info += xml_element("label", *label);
  if (sequence) info += xml_element("sequence", std::to_string(*sequence));
  if (boundaries) info += xml_element("boundaries", fmt::format("{}", fmt::join(*boundaries, ",")));
  if (header.time_boundary) info += xml_element("quarklineBoundary", header.time_boundary->text());
  const std::string usqcd = fmt::format(
      "<usqcdInfo><version>1.0</version><plaq>{:.10f}</plaq><linktr>{:.10f}</linktr><info>{}</info>"
      "</usqcdInfo>",
      header.plaquette.value_or(0), header.link_trace.value_or(0), info);
  Frame frame = field_frame(header.body(), header.checksum, {"QDP", "ColorMatrix", 1, axes}, usqcd, ildg,
                            "ildg-binary-data");
  frame.head = scidac_file_records(dims, "<title>Gauge configuration from Quarkline</title>") + frame.head;
  return frame;
}

}  // namespace ql::io
