// MILC's Dslash and its solves, on the fat and long links that it passes.
#include <algorithm>

#include "hosts/milc/state.hpp"

// MILC's own Dslash, which it keeps under WANTQUDA, and the links that it has last passed. A program other than
// MILC need not have these.
extern "C" {
[[gnu::weak]] void* get_fn_last();
[[gnu::weak]] void dslash_fn_field_special(void* source, void* result, int parity, void** tags, int start,
                                           void* links);
[[gnu::weak]] void cleanup_gather(void* tag);
}

using namespace ql::hosts;
using namespace ql::hosts::milc;

namespace {

template <class Real>
void check_against_milc(ql_operator* op, const ql_layout* layout, int precision) {
  constexpr int milc_odd = 1;
  std::vector<std::complex<Real>> field(3 * state().ranks.sites());
  for (std::size_t k = 0; k < field.size(); ++k)
    field[k] = std::polar<Real>(1, static_cast<Real>(k * k % 1009));
  std::array<void*, 16> tags{};
  dslash_fn_field_special(field.data(), field.data(), milc_odd, tags.data(), 1, get_fn_last());
  for (void* const tag : tags) cleanup_gather(tag);
  void* const odd = state().half_of(precision, field.data(), QUDA_ODD_PARITY);
  require_same_operator(op, QL_HOP_OE, layout, list(odd), list(field.data()), "dslash_fn_field");
}

/// The operator whose normal system is on this parity, with these links and this mass.
Equations& equations_for(int precision, const void* fat, const void* naik, QudaParity parity, double mass) {
  State& milc = state();
  if (naik == nullptr)
    stop("the adapter needs long links: build an action without them without WANT_FN_CG_GPU");
  milc.fat.follow(milc.links_at(precision, fat));
  milc.naik.follow(milc.links_at(precision, naik));
  std::optional<Equations>& equations = milc.staggered.at(parity);
  if (equations) {
    equations->set("mass", mass);
    return *equations;
  }
  equations.emplace(milc.fat.gauge(),
                    fmt::format("action=staggered convention=milc phases=included boundary=1,1,1,1 parity={}",
                                parity == QUDA_EVEN_PARITY ? "even" : "odd"));
  equations->set("mass", mass);
  check(ql_operator_set_links(equations->op(), "long", milc.naik.gauge()));
  if (&dslash_fn_field_special != nullptr && &get_fn_last != nullptr && get_fn_last() != nullptr)
    (precision == 1 ? check_against_milc<float>
                    : check_against_milc<double>)(equations->op(), milc.layout(precision), precision);
  return *equations;
}

PointerList halves_of(int precision, void* const* fields, int count, QudaParity parity) {
  std::vector<void*> halves(count);
  for (int i = 0; i < count; ++i) halves[i] = state().half_of(precision, fields[i], parity);
  return PointerList(halves);
}

double reported(ql_solver* solver, const char* key, int index) {
  double value = 0;
  check(ql_solver_get_at(solver, key, index, &value));
  return value;
}

}  // namespace

void qudaDslash(int precision, int /*inner_precision*/, QudaInvertArgs_t arguments, const void* fat,
                const void* naik, void* source, void* result, int* iterations) {
  const TimeShare share("Dslash");
  const bool to_even = arguments.evenodd == QUDA_EVEN_PARITY;
  const Equations& equations = equations_for(precision, fat, naik, QUDA_EVEN_PARITY, 0);
  check(ql_apply(equations.op(), to_even ? QL_HOP_EO : QL_HOP_OE, state().layout(precision), 1,
                 halves_of(precision, &result, 1, arguments.evenodd),
                 halves_of(precision, &source, 1, to_even ? QUDA_ODD_PARITY : QUDA_EVEN_PARITY)));
  *iterations = 0;
}

void qudaInvertMsrc(int precision, int /*inner_precision*/, double mass, QudaInvertArgs_t arguments,
                    double tolerance, double site_tolerance, const void* fat, const void* naik, void** sources,
                    void** solutions, double* residual, double* site_residual, int* iterations, int count) {
  const TimeShare share("solves");
  Equations& equations = equations_for(precision, fat, naik, arguments.evenodd, mass);
  ql_solver* const solver = equations.solver(site_tolerance > 0 ? "system=parity-normal guess=given stop=sites"
                                                                : "system=parity-normal guess=given");
  // MILC's own solver holds the root of the mean against the square of this tolerance.
  if (site_tolerance > 0)
    check(
        ql_solver_set(solver, "site_tolerance", std::min(site_tolerance * site_tolerance, loosest_tolerance)));
  check(ql_solver_set(solver, "tolerance",
                      tolerance > 0 ? std::min(tolerance, loosest_tolerance) : loosest_tolerance));
  check(ql_solver_set(solver, "max_iterations", tolerance > 0 || site_tolerance > 0 ? arguments.max_iter : 0));
  const Outcome outcome(ql_solve(solver, state().layout(precision), count,
                                 halves_of(precision, solutions, count, arguments.evenodd),
                                 halves_of(precision, sources, count, arguments.evenodd)),
                        solver);
  *residual = outcome.residual;
  *iterations = outcome.iterations;
  *site_residual = 0;
  for (int i = 0; i < count; ++i)
    *site_residual = std::max(*site_residual, reported(solver, "site_residual", i));
  // MILC tests the first residual itself.
  if (!outcome.converged && site_tolerance > 0) state().warn(ql_last_error());
}

void qudaInvert(int precision, int inner_precision, double mass, QudaInvertArgs_t arguments, double tolerance,
                double site_tolerance, const void* fat, const void* naik, void* source, void* solution,
                double* residual, double* site_residual, int* iterations) {
  qudaInvertMsrc(precision, inner_precision, mass, arguments, tolerance, site_tolerance, fat, naik, &source,
                 &solution, residual, site_residual, iterations, 1);
}

void qudaMultishiftInvert(int precision, int inner_precision, int count, double* shifts,
                          QudaInvertArgs_t arguments, const double* tolerances, const double* site_tolerances,
                          const void* fat, const void* naik, void* source, void** solutions, double* residuals,
                          double* site_residuals, int* iterations) {
  const TimeShare share("multi-shift solves");
  if (std::any_of(site_tolerances, site_tolerances + count, [](double tolerance) { return tolerance != 0; }))
    stop("a multi-shift solve takes no relative residual");
  // With a loose tolerance, the trajectory depends visibly on the very iteration at which CG stops. Only 64
  // bits then follow MILC's own run.
  const bool follows_milc = inner_precision == 2 && arguments.mixed_precision == 0 && tolerances[0] > 1e-5;
  ql_solver* const solver =
      equations_for(precision, fat, naik, arguments.evenodd, 0)
          .solver(follows_milc ? "system=parity-normal precision=64" : "system=parity-normal");
  check(ql_solver_set(solver, "max_iterations", arguments.max_iter));
  const Outcome outcome(ql_solve_shifts(solver, state().layout(precision), count, shifts, tolerances,
                                        halves_of(precision, solutions, count, arguments.evenodd),
                                        halves_of(precision, &source, 1, arguments.evenodd)),
                        solver);
  *iterations = outcome.iterations;
  for (int i = 0; i < count; ++i) residuals[i] = reported(solver, "residual", i);
  std::fill_n(site_residuals, count, 0);
  // MILC takes every multi-shift solve to have converged.
  if (!outcome.converged) state().warn(ql_last_error());
}
