// How a host, or a file, holds its links.
#pragma once

#include "lattice/geometry/phases.hpp"
#include "lattice/layout/application_array.hpp"

namespace ql {

/// By default the plain layout, [t][z][y][x][mu][row][column].
struct LinkLayout {
  ArrayLayout array{.order = {ArrayLayout::site, ArrayLayout::slot, ArrayLayout::row, ArrayLayout::column}};
  /// The axis of each of the host's directions.
  std::array<int, axes> direction_order{0, 1, 2, 3};
  /// If odd, those sites hold U_mu(x) and then U_mu(x - mu) for each direction, and even ones nothing.
  Sites sites = Sites::all;
  /// What the host has multiplied in: `boundary` on the last slice, and exp(i pi spread / L) everywhere.
  BoundaryPhases boundary = periodic;
  std::array<double, axes> spread{};
  /// Whether the host has given `boundary`, even if as periodic.
  bool signs_stated = false;

  int links_per_site() const { return sites == Sites::all ? axes : abi::directions; }
};

}  // namespace ql
