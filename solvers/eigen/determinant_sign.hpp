// The sign of the determinant of a gamma5-hermitian matrix.
//
// Its eigenvalues are real or come in conjugate pairs, so the determinant is negative if an odd number of them
// have a negative real part. For light quarks such eigenvalues lie near zero. They are therefore large and
// isolated in the spectrum of the inverse, where Arnoldi's method soon finds them.
#pragma once

#include <optional>

#include "solvers/krylov/linear_map.hpp"

namespace ql {

/// Returns 1 or -1, or nothing if too many eigenvalues lie to the left of zero to be resolved. `inverse` solves
/// with the matrix, on 64-bit fields of this shape. Collective.
std::optional<int> determinant_sign(FunctionRef<void(FieldSpan x, FieldView b)> inverse, Lattice& lattice,
                                    const FieldShape& shape);

}  // namespace ql
