// An application's own array of links, and the copies between that array and a gauge field.
#pragma once

#include <string_view>

#include "gauge/gauge_field.hpp"
#include "lattice/layout/layout_copy.hpp"
#include "lattice/layout/link_layout.hpp"

namespace ql {

class ApplicationLinks {
 public:
  ApplicationLinks(const Lattice& lattice, const LinkLayout& layout, const void* data,
                   std::string_view name = "links");

  const ApplicationArray& array() const { return array_; }

  /// The links without the phases that the layout names. Nothing is checked, and no boundary is imposed.
  /// Collective.
  MatrixField as_given(Lattice& lattice) const;
  /// Refuses links whose boundaries in time are not those of the lattice. Collective.
  void import_to(GaugeField& gauge) const;
  /// Writes the links to the array. Returns false if a number that this rank wrote is not finite in the array's
  /// precision.
  bool export_from(MatrixView links) const;

 private:
  enum class End { leaving, arriving };

  /// Copies between a field and the array's leaving links U_mu(x), or its arriving links U_mu(x - mu), on the
  /// sites that the array holds. Returns false if a number that it wrote to the array is not finite.
  bool transfer(MatrixView links, FieldUse use, End end) const;

  const Geometry& geometry_;
  ApplicationArray array_;
  Sites sites_;
  bool signs_stated_;
  StaggeredPhases staggered_;
  std::array<int, axes> slots_{};
  /// The application's phases on links inside the lattice, and on links that cross its boundary.
  BoundaryPhases inner_phases_, outer_phases_;
};

}  // namespace ql
