// The linear system that a caller asks for, and the matrix with which the solver iterates to solve it.
#pragma once

#include <optional>

#include "solvers/krylov/problem.hpp"
#include "solvers/multigrid/settings.hpp"

namespace ql {

enum class System {
  full,
  normal,
  schur,
  schur_normal,
  /// M^dagger M on one parity.
  parity_normal,
  /// M, with a four-dimensional source and solution on a domain wall. Only solve_in_batches treats this
  /// differently from `full`.
  physical,
};
/// What must be small, besides the norm of the residual r.
enum class Stop {
  norm,
  /// |r| / |x| on each time slice.
  slices,
  /// The root of the mean over sites of |r|^2 / |x|^2.
  sites,
  /// The largest |r| on any site, relative to the largest |b|.
  largest,
};
enum class Guess { zero, given };
/// Where the modes that a solve deflates have come from.
enum class LowModes { none, found, given };

struct SolverSettings {
  System system = System::full;
  SchurChoice schur;
  /// Whether the system is made from the adjoint.
  Dagger dagger = Dagger::no;
  Guess guess = Guess::zero;
  /// A source has converged when |b - A x| is at most tolerance |b|, or at most absolute_tolerance.
  double tolerance = 1e-10, absolute_tolerance = 0;
  Stop stop = Stop::norm;
  /// The limit of Stop::slices is this multiple of the tolerance.
  double slice_slack = 1;
  /// The limit of Stop::sites, if it is not the tolerance.
  std::optional<double> site_tolerance;
  int max_iterations = 10000;
  /// If the method or the precision is not given, the solver starts with the fastest choice, and moves to a
  /// safer one if the solve stalls.
  std::optional<Method> method;
  std::optional<Precision> precision;
  /// Whether BiCGStab is preconditioned by SSOR, and not by the even-odd decomposition. By default SSOR takes
  /// over if a solve turns out to be long.
  std::optional<bool> ssor;
  /// The most sources that solve_in_batches takes at once.
  std::optional<int> batch;
  /// The precision in which the caller will keep x, and for which residuals are computed.
  Precision returned = Precision::f64;
  MultigridChoices multigrid;
  /// How many low modes the solver finds and deflates, unless it was given some.
  int deflate = 0;
  /// These two tell the solver for how many solves a multigrid set-up would serve. They are the sources that
  /// will follow the present ones on the same links, and the number of nearby gauge fields, the present one
  /// included, on which as many will be solved.
  int sources_waiting = 0, gauge_fields = 1;

  /// The solver sets this member and the next two. A caller leaves them alone.
  LowModes low_modes = LowModes::none;
  /// Whether BiCGStab is tried before the CG that is deflated with the low modes.
  bool bicgstab_first = false;
  /// If this is given, the first method stops as soon as it expects to need more effort than this, so that SSOR
  /// or multigrid can take over. SolveState::effort gives the unit.
  std::optional<double> yields_beyond;

  bool is_normal() const {
    return system == System::normal || system == System::schur_normal || system == System::parity_normal;
  }
  /// The sites that x and b hold.
  Sites sites() const {
    return system == System::full || system == System::normal || system == System::physical ? Sites::all
                                                                                            : schur.parity;
  }
};

/// Refuses a method that low modes do not help.
void require_deflatable(const SolverSettings& settings);

/// The A of the settings' system.
LinearOperator matrix_of(DiracOperator& dirac, const SolverSettings& settings, Tally* tally = nullptr);

/// The normal matrix of the settings' system, where `matrix` is its A.
ShiftedSquare square_of(const LinearOperator& matrix, const SolverSettings& settings);

/// The matrix of a system: A, or A^dagger A + shift if there is a shift. `negated` reverses its sign.
struct Posed {
  LinearOperator matrix;
  std::optional<double> shift;
  bool negated = false;

  Problem on(FieldSpan x, FieldView b) const { return {matrix, shift, x, b}; }
  /// The solution for minus a matrix is minus the solution for that matrix.
  void apply_sign(FieldSpan x) const {
    if (negated) FusedBlas().set(x, {{-1.0, x}}).run();
  }
};

/// Poses the settings' system, where `matrix` is its A. A Schur operator that is already a shifted square, like
/// the staggered one, is posed as such, so that conjugate gradient need not square it again.
Posed posed(const LinearOperator& matrix, const SolverSettings& settings);

/// Whether the system is solved through the asymmetric Schur system, which `reduced` returns.
bool is_reduced(const Posed& system);
Posed reduced(const Posed& system, const SolverSettings& settings);

/// Whether the system is solved with the right-preconditioned Schur form.
bool is_right_preconditioned(const Posed& system, const SolverSettings& settings);

/// The system that the solver iterates with, after any even-odd reduction and right-preconditioning.
Posed iterated(DiracOperator& dirac, const SolverSettings& settings);

}  // namespace ql
