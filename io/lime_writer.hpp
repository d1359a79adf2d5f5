// The LIME records of a SciDAC file, as QIO writes them.
#pragma once

#include <string>
#include <string_view>

#include "io/lattice_writer.hpp"

namespace ql::io {

/// Returns <name>value</name>, with the value escaped so that XML reads it as text.
std::string xml_element(std::string_view name, std::string_view value);

/// Returns the LIME message that opens the file. `user_xml` must have one root element.
std::string scidac_file_records(const Coord& dims, std::string_view user_xml);

/// Returns the records that go before and after the data of one spinor field, which together form a LIME
/// message.
Frame scidac_spinor_frame(const Body& body, const ChecksumWords& checksum, std::string_view user_xml);

}  // namespace ql::io
