// The names of tmLQCD 6 that the adapter uses, declared here so that it builds without tmLQCD's headers.
#pragma once

#include <array>
#include <complex>

namespace ql::hosts::tmlqcd {

using Spinor = std::array<std::complex<double>, 12>;
using Link = std::array<std::complex<double>, 9>;
/// The coefficients of i times Gell-Mann's matrices.
using Algebra = std::array<double, 8>;

using Operator = void(Spinor* out, Spinor* in);
using DoubletOperator = void(Spinor* out_up, Spinor* out_down, Spinor* up, Spinor* down);
using FullOperator = void(Spinor* out_even, Spinor* out_odd, Spinor* even, Spinor* odd);

/// solver_params_t, with names only for the members that the adapter reads.
struct SolverParameters {
  std::array<double, 7> of_eigcg;
  int type, max_iterations, is_relative, shift_count, sites;
  double squared_tolerance;
  Operator *single, *single_in_floats;
  DoubletOperator *doublet, *doublet_in_floats;
  /// The square roots of the shifts.
  double* shifts;
  std::array<int, 6> of_other_libraries;
};

/// hamiltonian_field_t
struct Fields {
  Link** links;
  Algebra** momenta;
  Algebra** derivative;
};

// NOLINTBEGIN(readability-identifier-naming): the names are tmLQCD's.
extern "C" {
extern int T, LX, LY, LZ, VOLUME, VOLUMEPLUSRAND;
extern int g_nproc_t, g_nproc_x, g_nproc_y, g_nproc_z, g_proc_coords[4];
/// The communicator, which only a build with MPI has.
[[gnu::weak]] extern char g_cart_grid;
extern Link** g_gauge_field;
/// What the clover force has collected on each site, as the difference and as the sum of the two chiralities.
/// Each has the spin components 00, 01, 11 and 10.
extern Link **swm, **swp;
/// The boundary angles, over pi, and kappa times the phase of a hop in time.
extern double X0, X1, X2, X3;
extern std::complex<double> ka0;
/// The twisted masses are multiplied by 2 kappa.
extern double g_c_sw, g_mu, g_mu3, g_mubar, g_epsbar, g_shift, phmc_invmaxev, g_beta;

Operator Qtm_pm_psi, Qtm_plus_psi, Qtm_minus_psi, Qsw_pm_psi, Qsw_plus_psi, Qsw_minus_psi;
DoubletOperator Qtm_pm_ndpsi, Qsw_pm_ndpsi, Qtm_tau1_ndpsi_sub_Ishift, Qsw_tau1_ndpsi_sub_Ishift;
FullOperator M_full, Msw_full;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace ql::hosts::tmlqcd
