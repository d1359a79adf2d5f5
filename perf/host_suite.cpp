// Measures what the library costs an application, by calling the C API on arrays in the plain layout.
#include <sys/resource.h>

#include "gauge/load.hpp"
#include "operators/iteration_gauge.hpp"
#include "perf/api_calls.hpp"
#include "perf/machine.hpp"
#include "perf/suites.hpp"
#include "perf/timing.hpp"

namespace ql {
namespace {

using Array = std::vector<Complex>;

/// Returns the operator options of a light quark at beta = 6.0.
std::string light_quark(const WorkloadSettings& workload) {
  const FermionAction& action = *workload.action;
  if (!action.has.even_odd) refuse_even_odd();
  return example_words(action, action.examples.light_quark, workload.ls);
}

/// Returns this rank's links. They repeat periodically those of a small lattice, which every rank holds whole.
Array repeated_links(const BenchSetup& setup, const Geometry& geometry) {
  const auto alone = serial_communicator();
  std::optional<GaugeFile> file;
  if (!setup.gauge_file.empty()) file.emplace(*alone, setup.gauge_file, ReadSettings{});
  const Coord cell = file ? file->header().dims : Coord{8, 8, 8, 8};
  if (wrapped(geometry.global, cell) != Coord{})
    refuse("the lattice {} is not a multiple of the links' {}", extents_text(geometry.global),
           extents_text(cell));
  LatticeSettings settings;
  settings.placement.threads = 1;
  Lattice small(cell, settings);
  GaugeField gauge(small);
  if (file) {
    load_links(gauge, *file);
  } else {
    run_heat_bath(gauge, {.action = {6}, .updates = 30, .overrelaxation = 2, .seed = 1});
  }

  constexpr std::int64_t size = std::int64_t{axes} * abi::matrix_size;
  const Array one = plain_numbers(gauge.links());
  Array links(volume(geometry.local) * size);
  for (std::int64_t site = 0; site < volume(geometry.local); ++site) {
    const Coord x = wrapped(lexical_coord(site, geometry.local) + geometry.origin, cell);
    std::copy_n(&one[lexical_index(x, cell) * size], size, &links[site * size]);
  }
  return links;
}

double peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

}  // namespace

std::vector<BenchRow> bench_host(const BenchSetup& setup) {
  Communicator& comm = *setup.comm;
  ql_lattice lattice{std::make_shared<Lattice>(setup.dims, setup.lattice, setup.comm)};
  const Geometry& geometry = lattice.lattice->geometry();
  const auto gauge = create(ql_gauge_create, ql_gauge_destroy, &lattice, "");
  const auto op =
      create(ql_operator_create, ql_operator_destroy, gauge.get(), light_quark(setup.workload).c_str());
  const Array b = noise_array(*lattice.lattice, op->state->shape(Precision::f64, Sites::all, 1));
  Array x(b.size());
  Array links;
  comm.together([&] { links = repeated_links(setup, geometry); });
  const double host_bytes = peak_resident_bytes();

  const auto solver = create(ql_solver_create, ql_solver_destroy, op.get(), "");
  const auto import = [&] { check(ql_gauge_import(gauge.get(), nullptr, links.data())); };
  import();
  const Timed timed = timed_calls(*lattice.lattice, setup.budget,
                                  [&] { check(ql_solve(solver.get(), nullptr, 1, x.data(), b.data())); });
  const SolveReport report = solver->report.value_or(SolveReport{});
  const double own_bytes = comm.maximum_of(peak_resident_bytes() - host_bytes);

  const auto odd = create(ql_field_create, ql_field_destroy, op.get(), "sites=odd");
  const auto even = create(ql_field_create, ql_field_destroy, op.get(), "sites=even");
  check(ql_field_import(odd.get(), nullptr, b.data()));
  const auto hop = [&] { check(ql_field_apply(op.get(), QL_HOP_EO, even.get(), odd.get())); };
  const auto drop_in = [&] { check(ql_apply(op.get(), QL_HOP_EO, nullptr, 1, x.data(), b.data())); };
  DiracOperator& dirac = op->state->ready();
  const FieldShape shape = odd->field.shape();
  const Precision narrow = dirac.fastest_precision(shape);
  const auto new_links = [&] {
    import();
    // These two calls prepare everything that the default solve uses.
    dirac.even_odd().prepare(shape, SchurForm::asymmetric);
    const IterationGauge gauge_of_solver(dirac);
    dirac.even_odd().prepare(shape.in(narrow), SchurForm::symmetric);
  };

  const double gflops = report.work.flops / timed.seconds / 1e9;
  const Cost cost = dirac.cost(Kernel::schur, shape.in(narrow));
  return {with_energy({{"lattice", extents_text(setup.dims)},
                       {"seconds", timed.seconds},
                       {"iterations", report.iterations},
                       {"residual", report.largest_residual()},
                       {"gflops", gflops},
                       {"gbs", gflops * cost.bytes / cost.flops},
                       {"fraction_of_peak", gflops / peak_gflops(*lattice.lattice, narrow)},
                       {"bytes_per_site", own_bytes / static_cast<double>(volume(geometry.local))},
                       {"drop_in_hops", time_ratio(*lattice.lattice, setup.budget, drop_in, hop)},
                       {"new_links_hops", time_ratio(*lattice.lattice, setup.budget, new_links, hop)}},
                      timed)};
}

}  // namespace ql
