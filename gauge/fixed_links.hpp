// The links that a boundary in time fixes. They are the spatial links of a Schroedinger-functional boundary,
// and the links in t that would leave an open one, which are stored as zeros.
#pragma once

#include "gauge/matrix_field.hpp"

namespace ql {

/// The spatial links of a Schroedinger-functional boundary with these angles.
abi::BoundaryLinks boundary_links(const Geometry& geometry, const TimeBoundary::Angles& angles);

/// Gives the fixed links their values.
void impose_boundary(MatrixSpan links);
/// Sets a force or the momenta to zero on the fixed links.
void clear_fixed_links(MatrixSpan field);

}  // namespace ql
