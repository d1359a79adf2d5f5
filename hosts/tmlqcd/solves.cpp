// The solves of tmLQCD's monomials and propagators. With the Schur operator S, its Q(mu) is gamma5 S(mu), and
// so its Q(mu) Q(-mu) is our normal matrix at the opposite twisted mass.
//
// A solve that we do not offer, or that misses its tolerance, goes to tmLQCD's own routine.
#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "hosts/tmlqcd/state.hpp"

namespace ql::hosts::tmlqcd {

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's --wrap fixes the names.
extern "C" {
using SolveDegenerate = int(Spinor* x, Spinor* b, SolverParameters, int max_iterations,
                            double squared_tolerance, int is_relative, int sites, Operator* matrix, int method);
using SolveShifts = int(Spinor** x, Spinor* b, SolverParameters*);
using SolveDoublet = int(Spinor** x_up, Spinor** x_down, Spinor* up, Spinor* down, SolverParameters*);
using InvertClover = int(Spinor* x_even, Spinor* x_odd, Spinor* even, Spinor* odd, double squared_tolerance,
                         int max_iterations, int method, int is_relative, int is_even_odd, SolverParameters,
                         Link*** links, Operator* square, Operator* minus, int library, int precision,
                         int compression);
using Invert = int(Spinor* x_even, Spinor* x_odd, Spinor* even, Spinor* odd, double squared_tolerance,
                   int max_iterations, int method, int is_relative, int subtracts_modes, int is_even_odd,
                   int mass_count, double* masses, SolverParameters, int id, int library, int precision,
                   int compression);
SolveDegenerate __real_solve_degenerate, __wrap_solve_degenerate;
SolveShifts __real_solve_mms_tm, __wrap_solve_mms_tm;
SolveDoublet __real_solve_mms_nd, __wrap_solve_mms_nd, __real_solve_mms_nd_plus, __wrap_solve_mms_nd_plus;
InvertClover __real_invert_clover_eo, __wrap_invert_clover_eo;
Invert __real_invert_eo, __wrap_invert_eo;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

using Pair = std::array<Spinor*, 2>;

std::span<Spinor> sites_of(Spinor* field) { return {field, static_cast<std::size_t>(VOLUME / 2)}; }

void scale(Spinor* field, double upper, double lower) {
  for (Spinor& spinor : sites_of(field))
    for (std::size_t k = 0; k < spinor.size(); ++k) spinor[k] *= k < spinor.size() / 2 ? upper : lower;
}
void multiply_by_gamma5(Spinor* field) { scale(field, 1, -1); }

HalfField copy_of(Spinor* field) {
  HalfField copy;
  std::ranges::copy(sites_of(field), copy.data());
  return copy;
}

/// What tmLQCD asks of a solve.
struct Goal {
  int max_iterations;
  double squared_tolerance;
  int is_relative;

  ql_solver* solver_of(Equations& equations, const char* options) const {
    ql_solver* const solver = equations.solver(options);
    check(ql_solver_set(solver, "tolerance",
                        is_relative != 0 ? std::min(std::sqrt(squared_tolerance), loosest_tolerance) : 0));
    check(ql_solver_set(solver, "absolute_tolerance", is_relative != 0 ? 0 : std::sqrt(squared_tolerance)));
    check(ql_solver_set(solver, "max_iterations", max_iterations));
    return solver;
  }

  /// Returns the iterations, or nothing if the solve has failed. tmLQCD tests only the iterated residual, so
  /// its users ask for tolerances that no true residual can meet. A solve that rounding has stopped counts as
  /// done.
  std::optional<int> result_of(int status, ql_solver* solver) const {
    constexpr double rounding = 1e-11;
    const Outcome outcome(status, solver);
    if (outcome.converged || outcome.residual < rounding) return outcome.iterations;
    return {};
  }
};

/// One of tmLQCD's operators on the odd sites.
struct SchurKind {
  Operator* matrix;
  const char* name;
  Clover clover;
  /// The sign of the twisted mass in our operator.
  int sign;
  bool is_normal;

  /// Compares our operator with tmLQCD's on the field `probe`, if its parameters are new.
  Equations& equations(Spinor* probe) const {
    Equations& found = state().single(clover, sign * g_mu, clover == Clover::with ? sign * g_mu3 : 0);
    const int part = is_normal ? QL_SCHUR_NORMAL : QL_SCHUR;
    if (!found.is_new(part)) return found;
    HalfField in = copy_of(probe);
    HalfField out;
    matrix(out.data(), in.data());
    if (!is_normal) multiply_by_gamma5(out.data());
    require_same_operator(found.op(), part, state().layout(), list(out.data()), list(probe), name);
    return found;
  }
};

const SchurKind* kind_of(Operator* matrix, int sites) {
  static constexpr std::array<SchurKind, 6> kinds{
      {{Qsw_pm_psi, "Qsw_pm_psi", Clover::with, -1, true},
       {Qsw_plus_psi, "Qsw_plus_psi", Clover::with, 1, false},
       {Qsw_minus_psi, "Qsw_minus_psi", Clover::with, -1, false},
       {Qtm_pm_psi, "Qtm_pm_psi", Clover::without, -1, true},
       {Qtm_plus_psi, "Qtm_plus_psi", Clover::without, 1, false},
       {Qtm_minus_psi, "Qtm_minus_psi", Clover::without, -1, false}}};
  const auto* const found = std::ranges::find(kinds, matrix, &SchurKind::matrix);
  return found != kinds.end() && sites == VOLUME / 2 ? found : nullptr;
}

/// Solves (unit A^dagger A + shift) x = b for each of tmLQCD's shifts, but leaves x multiplied by `unit`.
std::optional<int> solve_shifts(Equations& equations, const SolverParameters& given, double unit, Spinor** x,
                                const void* b) {
  const TimeShare share("multi-shift solves");
  const Goal goal{given.max_iterations, given.squared_tolerance, given.is_relative};
  ql_solver* const solver = goal.solver_of(equations, "system=schur-normal");
  std::vector<double> shifts(given.shifts, given.shifts + given.shift_count);
  for (double& shift : shifts) shift *= shift / unit;
  return goal.result_of(ql_solve_shifts(solver, state().layout(), given.shift_count, shifts.data(), nullptr,
                                        static_cast<void*>(x), b),
                        solver);
}

/// tmLQCD's square of the doublet's operator is ours with the flavours exchanged, times phmc_invmaxev squared.
std::optional<int> solve_doublet(Spinor** x_up, Spinor** x_down, Spinor* up, Spinor* down,
                                 const SolverParameters& given) {
  if ((given.doublet != Qsw_pm_ndpsi && given.doublet != Qtm_pm_ndpsi) || given.sites != VOLUME / 2) return {};
  const bool has_clover = given.doublet == Qsw_pm_ndpsi;
  Equations& equations = state().doublet(has_clover ? Clover::with : Clover::without);
  const double unit = phmc_invmaxev * phmc_invmaxev;
  if (equations.is_new(QL_SCHUR_NORMAL)) {
    std::array<HalfField, 2> out;
    given.doublet(out[0].data(), out[1].data(), copy_of(up).data(), copy_of(down).data());
    for (HalfField& field : out) scale(field.data(), 1 / unit, 1 / unit);
    require_same_operator(equations.op(), QL_SCHUR_NORMAL, state().layout(), list(out[1].data(), out[0].data()),
                          list(down, up), has_clover ? "Qsw_pm_ndpsi" : "Qtm_pm_ndpsi");
  }
  std::vector<Spinor*> x;
  for (int i = 0; i < given.shift_count; ++i) x.insert(x.end(), {x_down[i], x_up[i]});
  const std::optional<int> iterations = solve_shifts(equations, given, unit, x.data(), list(down, up));
  for (Spinor* const field : x) scale(field, 1 / unit, 1 / unit);
  return iterations;
}

std::optional<int> solve_full(Clover clover, Pair x, Pair b, const Goal& goal) {
  const TimeShare share("solves");
  Equations& equations = state().single(clover, g_mu, 0);
  ql_solver* const solver = goal.solver_of(equations, "system=full");
  const std::optional<int> iterations =
      goal.result_of(ql_solve(solver, state().layout(), 1, list(x[0], x[1]), list(b[0], b[1])), solver);
  // A source is often a point, so the solution makes the better test.
  if (equations.is_new(QL_M)) {
    std::array<HalfField, 2> out;
    (clover == Clover::with ? Msw_full : M_full)(out[0].data(), out[1].data(), x[0], x[1]);
    require_same_operator(equations.op(), QL_M, state().layout(), list(out[0].data(), out[1].data()),
                          list(x[0], x[1]), clover == Clover::with ? "Msw_full" : "M_full");
  }
  return iterations;
}

}  // namespace

int __wrap_solve_degenerate(Spinor* x, Spinor* b, SolverParameters given, int max_iterations,
                            double squared_tolerance, int is_relative, int sites, Operator* matrix,
                            int method) {
  if (const SchurKind* const kind = kind_of(matrix, sites)) {
    const TimeShare share("solves");
    const Goal goal{max_iterations, squared_tolerance, is_relative};
    ql_solver* const solver = goal.solver_of(
        kind->equations(b), kind->is_normal ? "system=schur-normal guess=given" : "system=schur guess=given");
    HalfField source = copy_of(b);
    if (!kind->is_normal) multiply_by_gamma5(source.data());
    if (const auto iterations =
            goal.result_of(ql_solve(solver, state().layout(), 1, list(x), list(source.data())), solver))
      return *iterations;
  }
  return __real_solve_degenerate(x, b, given, max_iterations, squared_tolerance, is_relative, sites, matrix,
                                 method);
}

int __wrap_solve_mms_tm(Spinor** x, Spinor* b, SolverParameters* given) {
  if (const SchurKind* const kind = kind_of(given->single, given->sites); kind != nullptr && kind->is_normal)
    if (const auto iterations = solve_shifts(kind->equations(b), *given, 1, x, list(b))) return *iterations;
  return __real_solve_mms_tm(x, b, given);
}

int __wrap_solve_mms_nd(Spinor** x_up, Spinor** x_down, Spinor* up, Spinor* down, SolverParameters* given) {
  const std::optional<int> iterations = solve_doublet(x_up, x_down, up, down, *given);
  return iterations ? *iterations : __real_solve_mms_nd(x_up, x_down, up, down, given);
}

/// Solves (Q tau1 + i shift) x = b, as the solution of the square times Q tau1 - i shift.
int __wrap_solve_mms_nd_plus(Spinor** x_up, Spinor** x_down, Spinor* up, Spinor* down,
                             SolverParameters* given) {
  const std::optional<int> iterations = solve_doublet(x_up, x_down, up, down, *given);
  if (!iterations) return __real_solve_mms_nd_plus(x_up, x_down, up, down, given);
  DoubletOperator* const factor =
      given->doublet == Qsw_pm_ndpsi ? Qsw_tau1_ndpsi_sub_Ishift : Qtm_tau1_ndpsi_sub_Ishift;
  const double earlier = g_shift;
  for (int i = 0; i < given->shift_count; ++i) {
    g_shift = given->shifts[i] * given->shifts[i];
    factor(x_up[i], x_down[i], copy_of(x_up[i]).data(), copy_of(x_down[i]).data());
  }
  g_shift = earlier;
  return *iterations;
}

int __wrap_invert_clover_eo(Spinor* x_even, Spinor* x_odd, Spinor* even, Spinor* odd, double squared_tolerance,
                            int max_iterations, int method, int is_relative, int is_even_odd,
                            SolverParameters given, Link*** links, Operator* square, Operator* minus,
                            int library, int precision, int compression) {
  if (is_even_odd != 0 && square == Qsw_pm_psi && g_mu3 == 0)
    if (const auto iterations = solve_full(Clover::with, {x_even, x_odd}, {even, odd},
                                           {max_iterations, squared_tolerance, is_relative}))
      return *iterations;
  return __real_invert_clover_eo(x_even, x_odd, even, odd, squared_tolerance, max_iterations, method,
                                 is_relative, is_even_odd, given, links, square, minus, library, precision,
                                 compression);
}

int __wrap_invert_eo(Spinor* x_even, Spinor* x_odd, Spinor* even, Spinor* odd, double squared_tolerance,
                     int max_iterations, int method, int is_relative, int subtracts_modes, int is_even_odd,
                     int mass_count, double* masses, SolverParameters given, int id, int library, int precision,
                     int compression) {
  if (is_even_odd != 0 && subtracts_modes == 0 && mass_count == 0)
    if (const auto iterations = solve_full(Clover::without, {x_even, x_odd}, {even, odd},
                                           {max_iterations, squared_tolerance, is_relative}))
      return *iterations;
  return __real_invert_eo(x_even, x_odd, even, odd, squared_tolerance, max_iterations, method, is_relative,
                          subtracts_modes, is_even_odd, mass_count, masses, given, id, library, precision,
                          compression);
}

}  // namespace ql::hosts::tmlqcd
