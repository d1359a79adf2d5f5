// Reading links from a file.
#pragma once

#include "gauge/boundary_marks.hpp"
#include "gauge/gauge_field.hpp"
#include "io/gauge_file.hpp"

namespace ql {

/// The links of a file, which must have the lattice's size and must outlive this object. Everything here is
/// collective.
class FileLinks {
 public:
  FileLinks(Lattice& lattice, GaugeFile& file);

  /// The boundary in time that the header names, or else that the links show, unless checksum=ignore overrules
  /// it.
  TimeBoundary boundary() const;

  /// Hands the links over, unless they have another boundary than the lattice. A plaquette or link trace in the
  /// header is checked too, because a NERSC checksum cannot detect wrong extents. After an error the gauge
  /// field keeps its earlier links.
  void move_to(GaugeField& gauge) &&;

 private:
  void check_plaquette(double stated) const;
  void check_stated(std::string_view name, double stated, double found) const;

  const GaugeFile& file_;
  MatrixField links_;
  BoundaryMarks marks_;
};

inline void load_links(GaugeField& gauge, GaugeFile& file) { FileLinks(gauge.lattice(), file).move_to(gauge); }

}  // namespace ql
