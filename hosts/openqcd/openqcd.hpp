// The names of openQCD 2.4 that the adapter uses, declared here so that it builds without openQCD's headers.
// Its axes are t, x, y, z.
#pragma once

#include <array>
#include <complex>

namespace ql::hosts::openqcd {

using Spinor = std::array<std::complex<double>, 12>;
using Link = std::array<std::complex<double>, 9>;

/// bc_parms_t
struct Boundary {
  /// 0 is open, 1 the Schroedinger functional, 2 open at the start and that at the end, and 3 periodic.
  int type;
  std::array<double, 2> cg, cf;
  std::array<std::array<double, 3>, 2> phi;
  std::array<double, 3> theta;
};

/// sw_parms_t
struct CloverParameters {
  int is_exponential;
  double mass, csw;
  std::array<double, 2> cf;
};

/// tm_parms_t
struct TwistParameters {
  int is_on_even_sites;
};

/// ptset_t
enum Points { all_points, even_points, odd_points, no_points };
/// UD_PHASE_SET of query_t
constexpr int links_hold_phases = 14;

// NOLINTBEGIN(readability-identifier-naming): the names are openQCD's.
extern "C" {
/// This rank's place in the grid.
extern int cpr[4];
/// Gives the rank and the index of a site, whose coordinates are taken modulo the extents.
void ipt_global(int* x, int* rank, int* index);
Link* udfld();
int query_flags(int query);
Boundary bc_parms();
CloverParameters sw_parms();
TwistParameters tm_parms();
/// Brings openQCD's clover term up to date, with its inverse on some sites. Returns 0 if that was safe.
int sw_term(Points inverted);
void Dw_dble(double mu, Spinor* in, Spinor* out);
void Dwhat_dble(double mu, Spinor* in, Spinor* out);
Spinor** reserve_wsd(int count);
int release_wsd();
}
// NOLINTEND(readability-identifier-naming)

}  // namespace ql::hosts::openqcd
