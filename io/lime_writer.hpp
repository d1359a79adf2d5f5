// The LIME records of a SciDAC file, as QIO writes them.
#pragma once

#include <string>
#include <string_view>

#include "io/lattice_writer.hpp"

namespace ql::io {

/// <name>value</name>, with the value kept as text.
std::string xml_element(std::string_view name, std::string_view value);

/// The message that opens the file. `user_xml` has one root element.
std::string scidac_file_records(const Coord& dims, std::string_view user_xml);

/// Of the message of one field of Dirac spinors.
Frame scidac_spinor_frame(const Body& body, const ChecksumWords& checksum, std::string_view user_xml);

}  // namespace ql::io
