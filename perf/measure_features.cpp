// The measurements: those on a propagator, as a resident field and as an application's array, and distillation.
#include "measure/contractions.hpp"
#include "perf/feature_timer.hpp"

namespace ql {
namespace {

constexpr int columns = abi::spinor_size;
constexpr double propagator_bytes = 16.0 * columns * columns;
/// The flops of the six hops of one colour vector.
constexpr double laplacian_flops = 6 * 8.0 * abi::matrix_size;

/// Times `on_fields` and `on_arrays`, which do the same work on a propagator.
struct PropagatorFeature {
  const char* name;
  Cost cost;
  FunctionRef<int(ql_field* out, const ql_field* in)> on_fields;
  FunctionRef<int(Complex* out, const Complex* in)> on_arrays;
};

void time_on_propagator(FeatureTimer& timer, ql_operator* op, const PropagatorFeature& feature) {
  const auto name = [&](const char* form) { return fmt::format("propagator {} {}", feature.name, form); };
  const auto noise = [&] { return noise_array(timer.lattice(), {.sources = columns}); };
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    const std::string own_name = name(precision == Precision::f64 ? "resident" : "in 32 bits");
    if (!timer.wants(own_name)) continue;
    const std::string options = fmt::format("count={} precision={}", columns, bits(precision));
    const auto in = create(ql_field_create, ql_field_destroy, op, options.c_str());
    const auto out = create(ql_field_create, ql_field_destroy, op, options.c_str());
    check(ql_field_import(in.get(), nullptr, noise().data()));
    timer.time(
        own_name,
        [&] {
          check(feature.on_fields(out.get(), in.get()));
          return Cost{feature.cost.flops, feature.cost.bytes * bits(precision) / 64};
        },
        precision);
  }
  if (!timer.wants(name("array"))) return;
  const std::vector<Complex> in = noise();
  std::vector<Complex> out(in.size());
  timer.time(name("array"), [&] {
    check(feature.on_arrays(out.data(), in.data()));
    return feature.cost;
  });
}

void time_propagator_features(FeatureTimer& timer) {
  const auto owner = create(ql_operator_create, ql_operator_destroy, timer.gauge(), "action=wilson mass=0");
  ql_operator* const op = owner.get();
  const int times = timer.lattice().geometry().global[time_axis];
  constexpr double step_flops = abi::spins * columns * laplacian_flops;
  time_on_propagator(
      timer, op,
      {"shift",
       {step_flops / 6, 2 * propagator_bytes},
       [&](ql_field* out, const ql_field* in) { return ql_field_shift(op, 2, QL_FORWARD, out, in); },
       [&](Complex* out, const Complex* in) {
         return ql_shift(op, 2, QL_FORWARD, nullptr, columns, out, in);
       }});
  for (const bool is_source : {true, false}) {
    const char* const options = is_source ? "width=4 steps=50 slice=0" : "width=4 steps=50";
    time_on_propagator(
        timer, op,
        {is_source ? "source smearing" : "sink smearing",
         {50 * step_flops / (is_source ? times : 1), 2 * propagator_bytes},
         [&](ql_field* out, const ql_field* in) { return ql_field_smear(op, options, out, in); },
         [&](Complex* out, const Complex* in) { return ql_smear(op, options, nullptr, columns, out, in); }});
  }
  if (abi::colours != 3) return;

  // The complex products of all 256 mesons, of the nucleon and of the delta.
  constexpr double products = 2304 + 3500 + 1400;
  std::vector<double> sums(std::size_t{2} * gamma_count * gamma_count * times);
  const int* const momentum = at_rest[0].data();
  time_on_propagator(timer, op,
                     {"contractions",
                      {8 * products, propagator_bytes},
                      [&](ql_field*, const ql_field* in) {
                        check(ql_field_mesons(in, in, 1, momentum, sums.data()));
                        return ql_field_baryons(in, in, 1, momentum, sums.data());
                      },
                      [&](Complex*, const Complex* in) {
                        check(ql_mesons(timer.handle(), nullptr, in, in, 1, momentum, sums.data()));
                        return ql_baryons(timer.handle(), nullptr, in, in, 1, momentum, sums.data());
                      }});
}

}  // namespace

void time_measurements(FeatureTimer& timer) {
  time_propagator_features(timer);
  const auto laplacian = create(ql_operator_create, ql_operator_destroy, timer.gauge(),
                                "action=laplacian stout_steps=5 rho=0.1 smear_dims=3");
  const auto solver = create(ql_solver_create, ql_solver_destroy, laplacian.get(), "tolerance=1e-8");
  const Coord& dims = timer.lattice().geometry().global;
  const auto count = static_cast<int>(std::min<std::int64_t>(32, volume(dims) / dims[time_axis]));
  std::vector<double> values(std::size_t{1} * count * dims[time_axis]);
  timer.time("distillation", [&] {
    check(ql_eigensolve(solver.get(), nullptr, count, values.data(), nullptr));
    const auto applications = static_cast<double>(solver->report.value_or(SolveReport{}).work.applications);
    return Cost{applications * laplacian_flops, applications * 2 * 16 * abi::colours};
  });
}

}  // namespace ql
