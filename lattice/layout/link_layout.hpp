// Describes how an application, or a file, stores its links.
#pragma once

#include "lattice/geometry/phases.hpp"
#include "lattice/geometry/staggered_phases.hpp"
#include "lattice/layout/application_array.hpp"

namespace ql {

/// The default is the plain layout, [t][z][y][x][mu][row][column].
struct LinkLayout {
  ArrayLayout array{.order = {ArrayLayout::site, ArrayLayout::slot, ArrayLayout::row, ArrayLayout::column}};
  /// The axis of each of the application's directions.
  std::array<int, axes> direction_order{0, 1, 2, 3};
  /// With Sites::odd, each odd site holds U_mu(x) and then U_mu(x - mu) for each direction, and even sites hold
  /// nothing.
  Sites sites = Sites::all;
  /// The phases that the application has multiplied into its links: `boundary` on the last slice of each axis,
  /// and exp(i pi spread / L) on every link.
  BoundaryPhases boundary = periodic;
  std::array<double, axes> spread{};
  StaggeredPhases staggered = StaggeredPhases::none;
  /// Whether the application has given `boundary` explicitly, even if it gave periodic signs.
  bool signs_stated = false;

  int links_per_site() const { return sites == Sites::all ? axes : abi::directions; }
};

}  // namespace ql
