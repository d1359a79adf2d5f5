// Contractions of quark fields, summed over each time slice with some momenta.
//
// Gamma_n is the product of gamma_x, gamma_y, gamma_z and gamma_t, in this order, for the bits 0 to 3 that are
// set in n. The fields have 64 bits and cover all sites. A propagator has a source for each spin and colour,
// with the colour faster. Results are arrays in C order, and t counts from the origin. Everything is
// collective.
#pragma once

#include "lattice/blas/slice_algebra.hpp"

namespace ql {

constexpr int gamma_count = 16;

Eigen::Matrix4cd gamma_matrix(int n);

/// x_i^dagger Gamma_n y_i, as [i][momentum][n][t]. Colour vectors have only n = 0. Flavours or slices in s are
/// summed over.
std::vector<Complex> bilinears(FieldView x, FieldView y, std::span<const Momentum> momenta);

/// tr(gamma5 A^dagger gamma5 Gamma_m B Gamma_n), as [momentum][m][n][t].
std::vector<Complex> mesons(FieldView a, FieldView b, std::span<const Momentum> momenta);

/// tr(Gamma_n C), as [momentum][n][t], where C is the spin matrix of a baryon's correlator.
///
/// The nucleon is eps_abc (d_a^T g u_b) u_c with g = gamma_x gamma_z. The delta has
/// g = gamma_y gamma_t (gamma_y + i gamma_x) / 2, and is 3/2 times the correlator of three up quarks.
std::vector<Complex> nucleon(FieldView up, FieldView down, std::span<const Momentum> momenta);
std::vector<Complex> delta(FieldView up, std::span<const Momentum> momenta);

}  // namespace ql
