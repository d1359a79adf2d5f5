// Writing links to a file.
#pragma once

#include "gauge/gauge_field.hpp"
#include "io/gauge_writer.hpp"

namespace ql {

/// Returns the header that was written. After an error, any earlier file at the path is left intact.
/// Collective.
GaugeHeader save_links(const GaugeField& gauge, const std::string& path, const WriteSettings& settings);

}  // namespace ql
