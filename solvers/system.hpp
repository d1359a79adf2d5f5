// The system that a caller names, and the matrix that is iterated with to solve it.
#pragma once

#include <optional>

#include "solvers/multigrid/settings.hpp"

namespace ql {

enum class System {
  full,
  normal,
  schur,
  schur_normal,
  /// M^dagger M on one parity.
  parity_normal,
  /// M, from a source of four-dimensional quarks to the like. Only solve_in_batches tells it from `full`.
  physical,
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
  /// If it is given, the residual on each time slice must also meet this multiple of the tolerance, against the
  /// solution there.
  std::optional<double> slice_slack;
  int max_iterations = 10000;
  /// What is not given starts with the fastest choice, and moves to a safer one if the solve stalls.
  std::optional<Method> method;
  std::optional<Precision> precision;
  /// The most sources that solve_in_batches takes at once.
  std::optional<int> batch;
  /// The precision in which the caller will keep x, and for which residuals are computed.
  Precision returned = Precision::f64;
  MultigridChoices multigrid;
  /// How many low modes the solver finds and deflates, unless it was given some.
  int deflate = 0;
  /// The solver's to set.
  LowModes low_modes = LowModes::none;
  /// Whether BiCGStab is tried before the deflated CG that those modes serve.
  bool bicgstab_first = false;

  bool is_normal() const {
    return system == System::normal || system == System::schur_normal || system == System::parity_normal;
  }
  bool is_prepared() const { return method == Method::multigrid || low_modes != LowModes::none; }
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

/// The normal matrix of that system.
ShiftedSquare square_of(const LinearOperator& matrix, const SolverSettings& settings);

/// A, or A^dagger A + shift, or minus that.
struct Posed {
  LinearOperator matrix;
  std::optional<double> shift;
  bool negated = false;
};

/// A Schur operator that is a shifted square is posed as one. Conjugate gradient then need not square it again.
Posed posed(const LinearOperator& matrix, const SolverSettings& settings);

/// Whether it is solved through the asymmetric Schur system.
bool is_reduced(const Posed& system);
Posed reduced(const Posed& system, const SolverSettings& settings);

/// Whether it is solved with the right-preconditioned form.
bool is_right_preconditioned(const Posed& system, const SolverSettings& settings);

/// What is left after all of those steps.
Posed iterated(DiracOperator& dirac, const SolverSettings& settings);

}  // namespace ql
