// Writing a gauge file. The bytes depend on the links and the settings alone: there are no dates.
#pragma once

#include <complex>
#include <optional>
#include <string>
#include <vector>

#include "io/gauge_header.hpp"
#include "io/lattice_writer.hpp"

namespace ql {

enum class GaugeFormat { ildg, nersc, milc, openqcd };

struct WriteSettings {
  GaugeFormat format = GaugeFormat::ildg;
  /// By default the most that the format holds.
  std::optional<int> bits;
  int rows = 3;
  Provenance provenance;
  Overwrite overwrite = Overwrite::same_kind;
};

/// Refuses what the format has no place for.
void check_writable(const WriteSettings& settings);

/// Takes from a file that was read what is not yet set, wherever the format has a place for it.
void inherit(WriteSettings& settings, const Provenance& read);

/// Without the plaquette, the link trace and the checksum.
GaugeHeader header_to_write(const WriteSettings& settings, const Coord& dims);

/// `header` has its plaquette and link trace, and `block` this rank's links in its layout. Collective.
void write_gauge_file(io::LatticeWriter& writer, const WriteSettings& settings, GaugeHeader header,
                      std::vector<std::complex<double>> block);

}  // namespace ql
