// The features of quark actions beside their solves: set-ups, forces, Lanczos and block CG.
#include "perf/feature_timer.hpp"

namespace ql {
namespace {

constexpr int feature_ls = 8;

void time_action(FeatureTimer& timer, const FermionAction& action) {
  const std::string set_up = fmt::format("set-up {}", action.name);
  const std::string force = fmt::format("force {}", action.name);
  if (!timer.wants(set_up) && !timer.wants(force)) return;
  const auto gauge = create(ql_gauge_create, ql_gauge_destroy, timer.handle(), "");
  std::vector<Complex> links = plain_numbers(timer.gauge()->gauge->links());
  check(ql_gauge_import(gauge.get(), nullptr, links.data()));
  const auto op = create(ql_operator_create, ql_operator_destroy, gauge.get(),
                         example_words(action, action.examples.benchmark, feature_ls).c_str());
  DiracOperator& dirac = op->state->ready();
  const FieldShape shape = dirac.shape(Precision::f64, Sites::all, 1);
  // The leaves of a clover term take 10 matrix products in each plane, and their force 55 for each link.
  const bool has_leaves =
      dirac.diagonal_parts() != nullptr && dirac.diagonal_parts()->coefficients().has_clover;
  const double leaf_flops = has_leaves ? product_flops : 0;
  {
    const char* const sites = action.has.even_odd ? "sites=odd" : "";
    const auto in = create(ql_field_create, ql_field_destroy, op.get(), sites);
    const auto out = create(ql_field_create, ql_field_destroy, op.get(), sites);
    // The links are imported and read again, and what the operator makes of them is written and then read.
    timer.time(set_up, [&] {
      check(ql_gauge_import(gauge.get(), nullptr, links.data()));
      check(ql_field_apply(op.get(), action.has.even_odd ? QL_SCHUR : QL_M, out.get(), in.get()));
      const Cost applied = dirac.cost(Kernel::full, shape);
      return Cost{applied.flops + 10 * abi::planes * leaf_flops, 3 * gauge_bytes + 2 * applied.bytes};
    });
  }
  if (!action.has.force) return;
  const std::vector<Complex> x = noise_array(timer.lattice(), shape);
  timer.time(force, [&] {
    const double weight = 1;
    check(ql_force(op.get(), QL_M, nullptr, 1, &weight, links.data(), x.data(), x.data()));
    const Cost applied = dirac.cost(Kernel::full, shape);
    return Cost{applied.flops + 55 * axes * leaf_flops, applied.bytes + gauge_bytes};
  });
}

/// Times a call of a solver, which need not converge. Only the operator's work is counted.
void time_method(FeatureTimer& timer, const std::string& name, const char* options, int sources,
                 Precision precision, FunctionRef<int(ql_solver*, Complex*)> call) {
  if (!timer.wants(name)) return;
  const FermionAction& action = action_named("clover");
  const auto op = create(ql_operator_create, ql_operator_destroy, timer.gauge(),
                         std::string(action.examples.benchmark).c_str());
  const auto solver = create(ql_solver_create, ql_solver_destroy, op.get(), options);
  const FieldShape shape = op->state->shape(Precision::f64, Sites::odd, sources);
  std::vector<Complex> array = noise_array(timer.lattice(), shape);
  timer.time(
      name,
      [&] {
        if (const int status = call(solver.get(), array.data()); status != QL_NOT_CONVERGED) check(status);
        const double flops = solver->report.value_or(SolveReport{}).work.flops /
                             static_cast<double>(volume(timer.lattice().geometry().global));
        const Cost one = op->state->ready().cost(Kernel::schur, shape.in(precision));
        return Cost{flops, flops * one.bytes / one.flops};
      },
      precision);
}

}  // namespace

void time_quark_features(FeatureTimer& timer) {
  for (const FermionAction* action : fermion_actions()) time_action(timer, *action);
  constexpr int count = 8;
  std::array<double, 2> values{};
  time_method(timer, "lanczos", "system=schur-normal tolerance=1e-2", 1, Precision::f64,
              [&](ql_solver* solver, Complex*) {
                return ql_eigensolve(solver, nullptr, values.size(), values.data(), nullptr);
              });
  time_method(timer, "block-cg", "system=schur method=block-cg precision=32 batch=8 max_iterations=10", count,
              Precision::f32,
              [&](ql_solver* solver, Complex* x) { return ql_solve(solver, nullptr, count, x, x); });
}

}  // namespace ql
