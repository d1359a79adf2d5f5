// The set-up of multigrid, which finds vectors that the matrix nearly annihilates. They have 32 bits and lie on
// the sites of the matrix. That is a normal matrix, or the asymmetric Schur operator of M itself. Everything
// here is collective, and is in the gauge of an IterationGauge that the caller holds.
#pragma once

#include <memory>

#include "solvers/multigrid/first_coarsening.hpp"

namespace ql {

/// Finds the vectors, and returns the coarsening that they give.
std::unique_ptr<FirstCoarsening> new_coarsening(const FineMatrix& matrix, const MultigridSettings& settings);

/// Adapts vectors that were made for a nearby matrix, at a fraction of the cost of making new ones.
void refresh_vectors(VectorSet& vectors, const FineMatrix& matrix, const SmootherSettings& smoother);

/// The mean of |A v|^2 / |v|^2 over the vectors, divided by the same quotient for noise. The matrix is A
/// itself, or the normal matrix A^dagger A.
double roughness(const VectorSet& vectors, const FineMatrix& matrix);

}  // namespace ql
