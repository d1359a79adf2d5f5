// The set-up of multigrid: vectors that the matrix nearly annihilates. They are orthonormal, have 32 bits and
// lie on the sites of the matrix. Everything here is collective.
#pragma once

#include "solvers/eigen/vector_set.hpp"
#include "solvers/multigrid/settings.hpp"

namespace ql {

VectorSet near_null_vectors(const FineMatrix& matrix, const MultigridSettings& settings);

/// For vectors of a nearby matrix, at a fraction of the cost of new ones.
void refresh_vectors(VectorSet& vectors, const FineMatrix& matrix);

/// The mean |A v|^2 of the vectors, over that of noise. A is the root of a normal matrix.
double roughness(const VectorSet& vectors, const FineMatrix& matrix);

}  // namespace ql
