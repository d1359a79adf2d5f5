// Gamma matrices, and the change from an application's basis to ours.
#pragma once

#include <array>
#include <complex>

#include "base/coord.hpp"
#include "kernels/abi/backend.hpp"

namespace ql {

/// Indexed as [row][column].
using SpinMatrix = std::array<std::array<std::complex<double>, abi::spins>, abi::spins>;
/// The gamma matrices of x, y, z and t.
using Gammas = std::array<SpinMatrix, axes>;

constexpr SpinMatrix spin_identity{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

enum class NamedBasis { degrand_rossi, tmlqcd, ukqcd, dirac_pauli, duerr };
constexpr std::array<std::string_view, 5> basis_names{"degrand-rossi", "tmlqcd", "ukqcd", "dirac-pauli",
                                                      "duerr"};

Gammas gammas_of(NamedBasis basis);

/// Whether the forward term of the Dslash has 1 - gamma or 1 + gamma.
enum class Projector { minus, plus };

SpinMatrix adjoint(const SpinMatrix& a);

/// Returns a unitary S that takes an application's spinor psi to our convention: S psi is in the DeGrand-Rossi
/// basis, with 1 - gamma in the forward term of the Dslash. Refuses matrices that are not Euclidean gamma
/// matrices.
SpinMatrix change_of_basis(const Gammas& theirs, Projector projector);

}  // namespace ql
