// Rotations of a colour matrix in its SU(2) subgroups, as the heat-bath and gauge fixing make them.
#pragma once

#include "kernels/sites/links.hpp"

namespace ql::kernels {
namespace {

/// The SU(2) matrix [[a, b], [-b*, a*]].
struct Su2 {
  Number a, b;

  QL_INLINE Su2 adjoint() const { return {conj(a), b * -1.0}; }
  QL_INLINE Su2 operator*(const Su2& o) const { return {a * o.a - b * conj(o.b), a * o.b + b * conj(o.a)}; }
};

/// One entry of the product left * right.
inline QL_INLINE Number product_entry(const ColourMatrix& left, const ColourMatrix& right, int row,
                                      int column) {
  Number sum = left[row][0] * right[0][column];
  QL_UNROLL for (int c = 1; c < abi::colours; ++c) sum = sum + left[row][c] * right[c][column];
  return sum;
}

/// Multiplies u from the left by g, in the subgroup of the rows i and j.
inline QL_INLINE void rotate_rows(ColourMatrix& u, const Su2& g, int i, int j) {
  QL_UNROLL for (int c = 0; c < abi::colours; ++c) {
    const Number upper = g.a * u[i][c] + g.b * u[j][c];
    u[j][c] = conj(g.a) * u[j][c] - conj(g.b) * u[i][c];
    u[i][c] = upper;
  }
}

}  // namespace
}  // namespace ql::kernels
