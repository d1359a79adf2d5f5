// The lowest eigenpairs on each time slice of a Hermitian positive matrix H that does not couple the slices.
//
// The method is subspace iteration with a Chebyshev filter, on all slices at once. Its vectors share each link,
// and it finds all eigenvectors of a degenerate eigenvalue, which a single Krylov space would not.
#pragma once

#include "solvers/eigen/lanczos.hpp"

namespace ql {

struct SliceModes {
  /// Source i holds mode i of every slice, and has norm one on each. Further sources may follow those wanted.
  Field vectors;
  /// (t, mode), rising with the mode. On a boundary in time the values and the vectors are zero.
  Eigen::MatrixXd values{};
  /// For each mode, the largest |H v - value v| of any slice, relative to the largest eigenvalue.
  Eigen::VectorXd residuals{};
};

/// H acts on colour vectors. `dimension` in the settings is that of one slice. It needs memory for about
/// 5 count + 40 colour vectors. Collective.
SliceModes lowest_slice_modes(LinearMap matrix, Lattice& lattice, const LanczosSettings& settings);

}  // namespace ql
