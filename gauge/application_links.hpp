// An application's own array of links, and the copies between that array and a gauge field.
#pragma once

#include <string_view>

#include "gauge/gauge_field.hpp"
#include "lattice/layout/link_layout.hpp"

namespace ql {

class ApplicationLinks {
 public:
  ApplicationLinks(const Lattice& lattice, const LinkLayout& layout, const void* data,
                   std::string_view name = "links");

  const ApplicationArray& array() const { return array_; }

  /// Collective.
  void import_to(GaugeField& gauge) const;
  /// Writes the links to the array. Returns false if a number that this rank wrote is not finite in the array's
  /// precision.
  bool export_from(FieldView links) const;

 private:
  enum class End { leaving, arriving };

  /// Reads the leaving link U_mu(x) or the arriving link U_mu(x - mu), and removes the application's phases.
  ColourMatrix link(const Site& site, int mu, End end) const;
  /// Writes a link with the application's phases, and returns whether the stored numbers are finite.
  bool set_link(const Site& site, int mu, End end, ColourMatrix u) const;
  int slot_of(int mu, End end) const { return slots_[mu] + (end == End::arriving ? 1 : 0); }
  std::complex<double> phase(const Coord& x, int mu, End end) const;

  const Geometry& geometry_;
  ApplicationArray array_;
  Sites sites_;
  bool signs_stated_;
  std::array<int, axes> slots_{};
  /// The application's phases on links inside the lattice, and on links that cross its boundary.
  BoundaryPhases inner_phases_, outer_phases_;
};

}  // namespace ql
