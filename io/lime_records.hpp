// Reads the records of a LIME file, and the values in their XML.
//
// The XML of real files is often malformed, so it is searched for tags rather than parsed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "comm/parallel_file.hpp"
#include "io/body.hpp"

namespace ql::io {

struct LimeRecord {
  std::string type;
  std::int64_t offset, length;

  bool holds_data() const { return type == "ildg-binary-data" || type == "scidac-binary-data"; }
  /// Reads a record of text. Of a very long one it reads only the beginning.
  std::string text(ParallelFile& file) const;
};

/// Rejects a file that is truncated or damaged within a record.
std::vector<LimeRecord> list_records(ParallelFile& file);

/// The text that follows the first <name>, up to the next tag.
std::optional<std::string_view> element(std::string_view xml, std::string_view name);
/// The same, but rejects a record that has no such element.
std::string_view required(std::string_view xml, std::string_view name, std::string_view record);
/// Replaces XML's entities by their characters.
std::string unescaped(std::string_view xml);

/// These two take the text of the records scidac-private-file-xml and scidac-checksum.
Coord scidac_dims(std::string_view xml);
ChecksumWords scidac_checksum(std::string_view xml);

}  // namespace ql::io
