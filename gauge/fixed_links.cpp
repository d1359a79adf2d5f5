#include "gauge/fixed_links.hpp"

#include "lattice/geometry/phases.hpp"

namespace ql {
namespace {

void set_fixed_links(MatrixSpan field, const abi::BoundaryLinks& start) {
  if (field.lattice().time_boundary().is_periodic()) return;
  run_at_sites(field, field.lattice().backend().sites->fix_links, {field.data(), start});
}

}  // namespace

abi::BoundaryLinks boundary_links(const Geometry& geometry, const TimeBoundary::Angles& angles) {
  abi::BoundaryLinks links{};
  for (int axis = 0; axis < time_axis; ++axis)
    for (int c = 0; c < abi::colours; ++c)
      set_parts(links.diagonals[axis][c],
                std::polar(1.0, (c < 2 ? angles[c] : -angles[0] - angles[1]) / geometry.global[axis]));
  return links;
}

void impose_boundary(MatrixSpan links) {
  const Geometry& geometry = links.lattice().geometry();
  set_fixed_links(links, boundary_links(geometry, geometry.time_boundary.phi));
}

void clear_fixed_links(MatrixSpan field) { set_fixed_links(field, {}); }

}  // namespace ql
