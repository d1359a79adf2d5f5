// The set-up of multigrid: vectors that the matrix nearly annihilates. They are orthonormal, have 32 bits and
// lie on the sites of the matrix. Everything here is collective.
#pragma once

#include "solvers/eigen/vector_set.hpp"
#include "solvers/multigrid/settings.hpp"

namespace ql {

VectorSet near_null_vectors(const FineMatrix& matrix, const MultigridSettings& settings);

/// Adapts vectors that were made for a nearby matrix, at a fraction of the cost of making new ones.
void refresh_vectors(VectorSet& vectors, const FineMatrix& matrix);

/// The mean of |A v|^2 / |v|^2 over the vectors, divided by the same quotient for noise. The matrix is A
/// itself, or the normal matrix A^dagger A.
double roughness(const VectorSet& vectors, const FineMatrix& matrix);

}  // namespace ql
