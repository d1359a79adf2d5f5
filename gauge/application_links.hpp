// A host's own links, and the copies between them and a gauge field.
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
  /// False if what this rank has written is not finite in the precision of the array.
  bool export_from(FieldView links) const;

 private:
  enum class End { leaving, arriving };

  /// U_mu(x) or U_mu(x - mu), without the host's phases.
  ColourMatrix link(const Site& site, int mu, End end) const;
  /// Returns whether the array then holds finite numbers.
  bool set_link(const Site& site, int mu, End end, ColourMatrix u) const;
  int slot_of(int mu, End end) const { return slots_[mu] + (end == End::arriving ? 1 : 0); }
  std::complex<double> phase(const Coord& x, int mu, End end) const;

  const Geometry& geometry_;
  ApplicationArray array_;
  Sites sites_;
  bool signs_stated_;
  std::array<int, axes> slots_{};
  /// Of links within the lattice, and of those across its boundary.
  BoundaryPhases inner_phases_, outer_phases_;
};

}  // namespace ql
