// Reading links from a file.
#pragma once

#include "gauge/gauge_field.hpp"
#include "io/gauge_file.hpp"

namespace ql {

/// Imports the links of a file, which must have the lattice's size. A plaquette or link trace in the header is
/// checked too, because a NERSC checksum cannot detect wrong extents. After an error the gauge field keeps its
/// earlier links. Collective.
void load_links(GaugeField& gauge, GaugeFile& file);

}  // namespace ql
