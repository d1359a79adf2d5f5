#include "perf/feature_timer.hpp"

#include "base/text.hpp"
#include "perf/machine.hpp"
#include "perf/timing.hpp"

namespace ql {

FeatureTimer::FeatureTimer(const BenchSetup& setup, const Coord& dims, std::vector<BenchRow>& rows)
    : setup_(setup),
      rows_(rows),
      handle_{std::make_shared<Lattice>(dims, setup.lattice, setup.comm)},
      gauge_(create(ql_gauge_create, ql_gauge_destroy, &handle_, "")),
      bandwidth_(bandwidth_gbs(lattice())),
      peaks_{peak_gflops(lattice(), Precision::f64), peak_gflops(lattice(), Precision::f32)} {
  check(ql_gauge_heatbath(gauge(), "beta=6 updates=2 overrelaxation=0"));
}

void FeatureTimer::time(const std::string& name, FunctionRef<Cost()> work, Precision arithmetic) {
  if (!wants(name)) return;
  const Coord& dims = lattice().geometry().global;
  lattice().log()(LogLevel::progress, "{} on {}", name, extents_text(dims));
  Cost cost{};
  const Timed timed =
      with_power(lattice(), [&] { return mean_call(lattice(), setup_.budget, [&] { cost = work(); }); });
  const double sites_per_nanosecond = static_cast<double>(volume(dims)) / timed.seconds / 1e9;
  const double of_peak = cost.flops * sites_per_nanosecond / peaks_[index_of(arithmetic)];
  const double of_bandwidth = cost.bytes * sites_per_nanosecond / bandwidth_;
  rows_.push_back(with_energy({{"feature", name},
                               {"lattice", extents_text(dims)},
                               {"seconds", timed.seconds},
                               {"gflops", cost.flops * sites_per_nanosecond},
                               {"gbs", cost.bytes * sites_per_nanosecond},
                               {"bound", of_peak > of_bandwidth ? "peak" : "bandwidth"},
                               {"fraction_of_roofline", std::max(of_peak, of_bandwidth)}},
                              timed));
}

std::vector<BenchRow> bench_features(const BenchSetup& setup) {
  std::vector<BenchRow> rows;
  for (const Coord& dims : setup.dims_given
                               ? std::vector{setup.dims}
                               : std::vector<Coord>{{4, 4, 4, 4}, {8, 8, 8, 8}, {24, 24, 24, 24}}) {
    FeatureTimer timer(setup, dims, rows);
    time_transfers(timer);
    time_quark_features(timer);
    time_gauge_features(timer);
    time_measurements(timer);
    if (rows.empty()) refuse("the name of no feature contains '{}'", printable(setup.features));
  }
  return rows;
}

}  // namespace ql
