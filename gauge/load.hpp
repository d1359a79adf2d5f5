// Links from a file.
#pragma once

#include "gauge/gauge_field.hpp"
#include "io/gauge_file.hpp"

namespace ql {

/// Imports the links of a file of the lattice's size. A plaquette or link trace in its header is checked too,
/// because a NERSC checksum is blind to wrong extents. After an error the earlier links are kept. Collective.
void load_links(GaugeField& gauge, GaugeFile& file);

}  // namespace ql
