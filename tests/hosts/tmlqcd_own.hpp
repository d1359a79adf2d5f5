// The stand-in for tmLQCD's library. It is apart from its callers, because --wrap diverts only calls between
// object files.
#pragma once

#include "hosts/tmlqcd/tmlqcd.hpp"
#include "tests/hosts/stand_in.hpp"

namespace ql::hosts::tmlqcd {

extern "C" {
void gauge_derivative(int monomial, Fields* fields);
void sw_all(Fields* fields, double kappa, double csw);
int solve_degenerate(Spinor* x, Spinor* b, SolverParameters, int max_iterations, double squared_tolerance,
                     int is_relative, int sites, Operator* matrix, int method);
int solve_mms_tm(Spinor** x, Spinor* b, SolverParameters*);
int solve_mms_nd(Spinor** x_up, Spinor** x_down, Spinor* up, Spinor* down, SolverParameters*);
int solve_mms_nd_plus(Spinor** x_up, Spinor** x_down, Spinor* up, Spinor* down, SolverParameters*);
int invert_clover_eo(Spinor* x_even, Spinor* x_odd, Spinor* even, Spinor* odd, double squared_tolerance,
                     int max_iterations, int method, int is_relative, int is_even_odd, SolverParameters,
                     Link*** links, Operator* square, Operator* minus, int library, int precision,
                     int compression);
int invert_eo(Spinor* x_even, Spinor* x_odd, Spinor* even, Spinor* odd, double squared_tolerance,
              int max_iterations, int method, int is_relative, int subtracts_modes, int is_even_odd,
              int mass_count, double* masses, SolverParameters, int id, int library, int precision,
              int compression);
}

/// What each of the solvers above returns, if the call reaches it.
constexpr int own_solver = -7;

/// The calls that have reached the stand-in's gauge_derivative or sw_all.
int& own_forces();
/// The same routines, by names that the linker does not divert. Monomial 0 has plaquettes alone, 1 has
/// rectangles too, and 2 has an anisotropy that the adapter does not know.
void add_gauge_force(int monomial, Fields* fields);
void add_clover_force(Fields* fields, double kappa, double csw);

/// Sets the geometry and the links. With the kind `mismatch`, the clover term has another factor, and with
/// `other leaves` its force has.
void start(const stand_in::Run& run, int seed);
/// These convert between whole fields and the arrays of one parity.
std::vector<Spinor> half_of(const stand_in::Numbers& field, int parity = 1);
stand_in::Numbers whole_of(const Spinor* half, int parity = 1);

}  // namespace ql::hosts::tmlqcd
