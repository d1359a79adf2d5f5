// openQCD's solvers. The library chooses its own method for each of them, and makes its own deflation subspace
// where that pays.
//
// Their callers go on to use openQCD's clover term, so each leaves that as openQCD's own solver would.
#include <algorithm>
#include <cmath>
#include <span>

#include "hosts/openqcd/state.hpp"

namespace ql::hosts::openqcd {

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's --wrap fixes the names.
extern "C" {
using Gcr = double(int vectors, int max_iterations, int is_uniform, double tolerance, double mu, Spinor* b,
                   Spinor* x, int* failures, int* status);
using Cg = double(int max_iterations, int is_uniform, double tolerance, double mu, Spinor* b, Spinor* x,
                  int* failures, int* status);
Gcr __wrap_sap_gcr, __wrap_dfl_sap_gcr, __wrap_dfl_sap_gcr2;
Cg __wrap_tmcg, __wrap_tmcgeo;
void __wrap_tmcgm(int max_iterations, int is_uniform, double* tolerances, int count, double* mu, Spinor* b,
                  Spinor** x, int* failures, int* status);
void __wrap_dfl_modes2(int* failures, int* status);
void __wrap_dfl_update2(int steps, int* failures, int* status);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

// openQCD's codes of failure.
constexpr int not_converged = -1, singular_clover = -3;

enum class Matrix { full, normal, schur_normal };

std::span<Spinor> sites_of(Spinor* field, Matrix matrix) {
  return {field, static_cast<std::size_t>(state().ranks().sites() / (matrix == Matrix::schur_normal ? 2 : 1))};
}

/// Compares our M or Schur operator with openQCD's on the field `probe`, if its parameters are new.
void check_operator(Equations& equations, Matrix matrix, double mu, Spinor* probe) {
  const bool is_schur = matrix == Matrix::schur_normal;
  const int part = is_schur ? QL_SCHUR : QL_M;
  if (!equations.is_new(part)) return;
  Spinor** const work = reserve_wsd(2);
  std::ranges::copy(sites_of(probe, matrix), work[0]);
  (is_schur ? Dwhat_dble : Dw_dble)(mu, work[0], work[1]);
  require_same_operator(equations.op(), part, state().layout(), list(work[1]), list(probe),
                        is_schur ? "Dwhat_dble" : "Dw_dble");
  release_wsd();
}

/// openQCD's limit on the iterations is for another method, so it only ever raises ours.
ql_solver* solver_for(Equations& equations, Matrix matrix, int is_uniform, int max_iterations) {
  ql_solver* const solver = equations.solver(
      fmt::format("system={} stop={}", std::array{"full", "normal", "schur-normal"}[static_cast<int>(matrix)],
                  is_uniform != 0 ? "largest" : "norm"));
  check(ql_solver_set(solver, "max_iterations", std::max(max_iterations, 10000)));
  return solver;
}

/// Returns the norm of the residual, which is also a bound on its uniform norm.
double solve(Matrix matrix, int max_iterations, int is_uniform, double tolerance, double mu, Spinor* b,
             Spinor* x, int& failure, int& iterations) {
  iterations = 0;
  failure = sw_term(matrix == Matrix::schur_normal ? odd_points : no_points) != 0 ? singular_clover : 0;
  const TimeShare share("solves");
  double square = 0;
  for (const Spinor& spinor : sites_of(b, matrix))
    for (const std::complex<double>& number : spinor) square += std::norm(number);
  const double norm = std::sqrt(state().ranks().sum(square));
  if (failure != 0) return norm;

  const bool twists_odd_sites = matrix != Matrix::schur_normal && tm_parms().is_on_even_sites == 0;
  Equations& equations = state().equations(mu, twists_odd_sites ? mu : 0);
  ql_solver* const solver = solver_for(equations, matrix, is_uniform, max_iterations);
  check(ql_solver_set(solver, "tolerance", std::min(tolerance, loosest_tolerance)));
  const Outcome outcome(ql_solve(solver, state().layout(), 1, list(x), list(b)), solver);
  // A source may be a point, so the solution makes the better test.
  if (norm > 0) check_operator(equations, matrix, mu, x);
  failure = outcome.converged ? 0 : not_converged;
  iterations = outcome.iterations;
  return outcome.residual * norm;
}

}  // namespace

double __wrap_sap_gcr(int /*vectors*/, int max_iterations, int is_uniform, double tolerance, double mu,
                      Spinor* b, Spinor* x, int* failures, int* status) {
  return solve(Matrix::full, max_iterations, is_uniform, tolerance, mu, b, x, failures[0], status[0]);
}

double __wrap_dfl_sap_gcr(int /*vectors*/, int max_iterations, int is_uniform, double tolerance, double mu,
                          Spinor* b, Spinor* x, int* failures, int* status) {
  std::fill_n(status, 3, 0);
  return solve(Matrix::full, max_iterations, is_uniform, tolerance, mu, b, x, failures[0], status[0]);
}

double __wrap_dfl_sap_gcr2(int /*vectors*/, int max_iterations, int is_uniform, double tolerance, double mu,
                           Spinor* b, Spinor* x, int* failures, int* status) {
  std::fill_n(status, 6, 0);
  const double residual =
      solve(Matrix::full, max_iterations, is_uniform, tolerance, mu, b, x, failures[0], status[0]);
  // The second code is that of a second attempt, which the library has already made.
  failures[1] = failures[0];
  return residual;
}

double __wrap_tmcg(int max_iterations, int is_uniform, double tolerance, double mu, Spinor* b, Spinor* x,
                   int* failures, int* status) {
  return solve(Matrix::normal, max_iterations, is_uniform, tolerance, mu, b, x, failures[0], status[0]);
}

double __wrap_tmcgeo(int max_iterations, int is_uniform, double tolerance, double mu, Spinor* b, Spinor* x,
                     int* failures, int* status) {
  return solve(Matrix::schur_normal, max_iterations, is_uniform, tolerance, mu, b, x, failures[0], status[0]);
}

void __wrap_tmcgm(int max_iterations, int is_uniform, double* tolerances, int count, double* mu, Spinor* b,
                  Spinor** x, int* failures, int* status) {
  status[0] = 0;
  failures[0] = sw_term(odd_points) != 0 ? singular_clover : 0;
  if (failures[0] != 0) return;
  const TimeShare share("multi-shift solves");
  Equations& equations = state().equations(0, 0);
  ql_solver* const solver = solver_for(equations, Matrix::schur_normal, is_uniform, max_iterations);
  std::vector<double> shifts(mu, mu + count);
  for (double& shift : shifts) shift *= shift;
  const Outcome outcome(ql_solve_shifts(solver, state().layout(), count, shifts.data(), tolerances,
                                        static_cast<void*>(x), list(b)),
                        solver);
  check_operator(equations, Matrix::schur_normal, 0, x[0]);
  failures[0] = outcome.converged ? 0 : not_converged;
  status[0] = outcome.iterations;
}

/// No solver of openQCD's is left to use its deflation subspace.
void __wrap_dfl_modes2(int* failures, int* status) {
  std::fill_n(failures, 2, 0);
  std::fill_n(status, 4, 0);
}

void __wrap_dfl_update2(int /*steps*/, int* failures, int* status) { __wrap_dfl_modes2(failures, status); }

}  // namespace ql::hosts::openqcd
