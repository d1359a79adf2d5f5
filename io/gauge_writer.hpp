// Writes gauge files. A file holds no dates, so its bytes depend only on the links and the settings.
#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "io/gauge_header.hpp"
#include "io/lattice_writer.hpp"

namespace ql {

enum class GaugeFormat { ildg, nersc, milc, openqcd };

struct WriteSettings {
  GaugeFormat format = GaugeFormat::ildg;
  /// The bits in a real number. The default is the highest precision that the format can hold.
  std::optional<int> bits;
  int rows = 3;
  Provenance provenance;
  Overwrite overwrite = Overwrite::same_kind;
};

/// Refuses settings that the chosen format cannot store.
void check_writable(const WriteSettings& settings);
/// Refuses a format from which this boundary could not be told again.
void check_writable(GaugeFormat format, const TimeBoundary& boundary);

/// Fills the unset parts of the settings' provenance from a file that was read, where the format can store
/// them.
void inherit(WriteSettings& settings, const Provenance& read);

/// Returns the header for these settings, with the plaquette, the link trace and the checksum not yet set.
GaugeHeader header_to_write(const WriteSettings& settings, const Geometry& geometry);

/// Writes and commits the file. `header` must have its plaquette and link trace set, and `block` must hold this
/// rank's links in the header's layout. Collective.
void write_gauge_file(io::LatticeWriter& writer, const WriteSettings& settings, GaugeHeader header,
                      std::vector<std::complex<double>> block);

}  // namespace ql
