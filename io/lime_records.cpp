#include "io/lime_records.hpp"

#include "base/text.hpp"
#include "io/formats.hpp"

namespace ql::io {
namespace {

constexpr std::int64_t record_header_bytes = 144;
constexpr std::int64_t longest_xml = 1 << 16;
constexpr std::size_t most_records = 1 << 16;

}  // namespace

std::string LimeRecord::text(ParallelFile& file) const {
  return read_bytes(file, offset, std::min(length, longest_xml));
}

std::vector<LimeRecord> list_records(ParallelFile& file) {
  const std::string magic = read_bytes(file, 0, 4);
  std::vector<LimeRecord> records;
  for (std::int64_t offset = 0; offset < file.size();) {
    const std::string head = read_bytes(file, offset, record_header_bytes);
    // Some writers leave a stray byte or two at the end.
    if (head.size() < magic.size() && !magic.starts_with(head)) break;
    if (std::ssize(head) < record_header_bytes)
      reject("truncated in the header of LIME record {}", records.size() + 1);
    if (!head.starts_with(magic)) reject("damaged: there is no LIME record at byte {}", offset);
    if (records.size() == most_records) reject("has more than {} LIME records", most_records);

    const std::string type = head.substr(16, head.find('\0', 16) - 16);
    const auto length = decode<std::uint64_t>(&head[8], std::endian::big);
    offset += record_header_bytes;
    if (length > static_cast<std::uint64_t>(file.size() - offset))
      reject("truncated: the LIME record '{}' has {} bytes, but {} are left", printable(type), length,
             file.size() - offset);
    records.push_back({type, offset, static_cast<std::int64_t>(length)});
    offset += (records.back().length + 7) / 8 * 8;
  }
  return records;
}

std::optional<std::string_view> element(std::string_view xml, std::string_view name) {
  const std::string tag = fmt::format("<{}>", name);
  const auto start = xml.find(tag);
  if (start == std::string_view::npos) return std::nullopt;
  xml.remove_prefix(start + tag.size());
  return trimmed(xml.substr(0, xml.find('<')));
}

std::string_view required(std::string_view xml, std::string_view name, std::string_view record) {
  const auto text = element(xml, name);
  if (!text) reject("the record {} has no <{}>", record, name);
  return *text;
}

std::string unescaped(std::string_view xml) {
  std::string text(xml);
  for (const auto& [entity, character] : {std::pair<std::string_view, char>{"&lt;", '<'},
                                          {"&gt;", '>'},
                                          {"&quot;", '"'},
                                          {"&apos;", '\''},
                                          {"&amp;", '&'}})
    for (std::size_t at = 0; (at = text.find(entity, at)) != std::string::npos; ++at)
      text.replace(at, entity.size(), 1, character);
  return text;
}

Coord scidac_dims(std::string_view xml) {
  if (element(xml, "volfmt").value_or("0") != "0")
    reject("is one part of a SciDAC multi-file or partfile set; join the parts first");
  auto words = split(required(xml, "dims", "scidac-private-file-xml"), blanks);
  std::erase(words, "");
  if (words.size() != axes) reject("holds a lattice of {} dimensions, not four", words.size());
  Coord dims{};
  for (int axis = 0; axis < axes; ++axis) dims[axis] = extent_value("dims", words[axis]);
  return dims;
}

ChecksumWords scidac_checksum(std::string_view xml) {
  return {checksum_value("suma", required(xml, "suma", "scidac-checksum")),
          checksum_value("sumb", required(xml, "sumb", "scidac-checksum"))};
}

}  // namespace ql::io
