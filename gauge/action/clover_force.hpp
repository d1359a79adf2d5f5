// The last step of a clover force, which needs only the links and one matrix for each site and plane.
#pragma once

#include "gauge/matrix_field.hpp"

namespace ql {

/// Adds the force of the sum of Re tr(X times the plane's clover leaves), for fixed anti-Hermitian X. At each
/// site `factors` has room for the four links, which is overwritten, followed by the six X. Collective.
void add_clover_force(MatrixSpan force, MatrixSpan factors, MatrixView links);

}  // namespace ql
