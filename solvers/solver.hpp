// A solve as a caller means it: a named system, a tolerance on its true residual, and an honest report.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solvers/problem.hpp"
#include "solvers/source_scale.hpp"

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

struct SolverSettings {
  System system = System::full;
  SchurChoice schur;
  /// Whether the system is made from the adjoint.
  Dagger dagger = Dagger::no;
  Guess guess = Guess::zero;
  /// A source has converged when |b - A x| is at most tolerance |b|, or at most absolute_tolerance.
  double tolerance = 1e-10, absolute_tolerance = 0;
  int max_iterations = 10000;
  /// What is not given starts with the fastest choice, and moves to a safer one if the solve stalls.
  std::optional<Method> method;
  std::optional<Precision> precision;
  /// The most sources that solve_in_batches takes at once.
  std::optional<int> batch;
  /// The precision in which the caller will keep x, and for which residuals are computed.
  Precision returned = Precision::f64;

  bool is_normal() const {
    return system == System::normal || system == System::schur_normal || system == System::parity_normal;
  }
  /// Of x and b.
  Sites sites() const {
    return system == System::full || system == System::normal || system == System::physical ? Sites::all
                                                                                            : schur.parity;
  }
};

struct SolveReport {
  /// Of one source or shift.
  struct Outcome {
    int iterations;
    /// True, and relative to |b|.
    double residual;
    /// Why the tolerance was missed; empty if it was met.
    std::string shortfall;
  };

  std::vector<Outcome> outcomes;
  std::int64_t iterations = 0;
  double seconds = 0;
  /// Of the operator's applications alone.
  double flops = 0;

  double largest_residual() const;
  double gflops() const { return seconds > 0 ? flops / seconds / 1e9 : 0; }
  void append(const SolveReport& later);
  /// Fails with Status::not_converged if any source or shift missed its tolerance.
  void require_converged() const;
};

/// Holds only the memory that solves need: nothing that one computes reaches the next. All is collective.
class Solver {
 public:
  explicit Solver(Lattice& lattice) : workspace_(lattice) {}

  /// All sources at once. x and b are distinct 64-bit fields. A solve that misses its tolerance leaves the best
  /// x, and says so.
  SolveReport solve(DiracOperator& dirac, const SolverSettings& settings, FieldSpan x, FieldView b);

  struct Shift {
    double shift, tolerance;
    FieldSpan x;
  };
  /// Solves (A^dagger A + shift) x = b for one source.
  SolveReport solve_shifts(DiracOperator& dirac, const SolverSettings& settings, std::span<const Shift> shifts,
                           FieldView b);

  Workspace& workspace() { return workspace_; }

 private:
  /// Tries one method and precision after another.
  void climb(const Problem& problem, const SolverSettings& settings, const Reals& targets, SolveState& state);
  void iterate(const Problem& problem, const SolverSettings& settings, const Reals& targets, SolveState& state);
  void iterate_even_odd(const Problem& problem, const SolverSettings& settings, const Reals& targets,
                        SolveState& state);
  /// Solves a scaled problem from its x, and leaves x as the caller gets it.
  std::vector<SolveReport::Outcome> complete(const Problem& problem, const SolverSettings& settings,
                                             const SourceScale& scale, SolveState& state);

  Workspace workspace_;
};

}  // namespace ql
