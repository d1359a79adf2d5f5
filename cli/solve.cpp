// quarkline solve: computes a propagator and its pion correlator.
#include <fmt/format.h>

#include "base/stopwatch.hpp"
#include "cli/links.hpp"
#include "cli/propagator_flags.hpp"
#include "cli/tables.hpp"
#include "gauge/observables/observables.hpp"
#include "lattice/field/random.hpp"
#include "measure/pion.hpp"
#include "operators/configured_operator.hpp"
#include "solvers/batch_solve.hpp"

namespace ql::cli {
namespace {

constexpr OptionSpec input_specs[] = {
    {"gauge", OptionType::path, "", "A gauge file. Without one, --lattice and --beta generate links."},
};
constexpr OptionTable input_flags{"input", input_specs};

constexpr OptionSpec output_specs[] = {
    {"out", OptionType::path, "", "A file for the propagator."},
};
constexpr OptionTable output_flags{"output", output_specs};

constexpr OptionSpec setup_specs[] = {
    {"setup_in", OptionType::path, "", "A set-up of multigrid to read, for the same links."},
    {"setup_out", OptionType::path, "", "A file for that set-up."},
};
constexpr OptionTable setup_flags{"set-up", setup_specs};

/// Where memory may be short, runs one solver iteration on random links. A solve that cannot fit then fails
/// before the heat-bath and not after it.
void rehearse(const Links& links, const Options& dirac, SolverSettings settings) {
  Lattice& lattice = *links.lattice;
  ConfiguredOperator op(links.gauge, dirac);
  // This is several times the number of spinor fields that a solve for one source needs.
  constexpr std::size_t spinors = 100;
  const FieldShape shape = op.shape(Precision::f64, Sites::all, 1);
  const std::size_t bytes =
      spinors * volume(lattice.geometry().local) * block_bytes(Precision::f64, abi::spinor_size) * shape.ls;
  if (!lattice.comm().on_any_rank(bytes > lattice.placement().memory_per_rank)) return;
  links.gauge->set_random(1);
  if (settings.method == Method::multigrid) settings.method.reset();
  settings.deflate = 0;
  settings.max_iterations = 1;
  const auto load = [](Batch, FieldSpan, FieldSpan b) { fill_gaussian(b, 1); };
  const auto discard = [](Batch, FieldView, FieldView, const SolveReport&) {};
  Solver solver(lattice);
  solve_in_batches(solver, op.ready(), settings, {shape.components, load, discard});
}

Links links_of(const Invocation& invocation, const SolverSettings& settings) {
  if (!invocation.gives(input_flags)) {
    if (!invocation.gives(size_flags) || !invocation.gives(options::heat_bath))
      refuse("there are no links: give --gauge FILE, or --lattice XxYxZxT and --beta B to generate some");
    return generate_links(invocation, [&](const Links& empty) {
      rehearse(empty, invocation.options(options::dirac()), settings);
    });
  }
  if (invocation.options(options::heat_bath).first_given())
    refuse("the heat-bath flags generate links, so they cannot go with --gauge");
  return read_links(invocation, invocation.options(input_flags).text("gauge"));
}

Json run_solve(const Invocation& invocation) {
  // Bad flags are refused before any links are read or made.
  const PropagatorFlags propagator(invocation);
  const SolverSettings& settings = propagator.solver();
  if (invocation.gives(options::field_output) && !invocation.gives(output_flags))
    refuse("the flags that begin with --out- need --out FILE");
  if (invocation.gives(setup_flags) && settings.method != Method::multigrid)
    refuse("the flags that begin with --setup- need --method multigrid");
  const std::string out = invocation.path(output_flags, "out");
  const std::string setup_in = invocation.path(setup_flags, "setup_in");
  const std::string setup_out = invocation.path(setup_flags, "setup_out");
  invocation.check_files({{"gauge", invocation.path(input_flags, "gauge")}, {"setup_in", setup_in}},
                         {{"out", out}, {"setup_out", setup_out}});
  const SpinorFileSettings out_settings = spinor_file_settings(invocation.options(options::field_output), out);

  const Links links = links_of(invocation, settings);
  Lattice& lattice = *links.lattice;
  const bool is_periodic = lattice.time_boundary().is_periodic();
  QuarkSource quark_source(*links.gauge, boundary_of(propagator.dirac()), propagator.source_on(lattice));
  const int source_time = quark_source.time();
  ConfiguredOperator op(links.gauge, propagator.dirac());
  std::optional<SpinorFile> file;
  const FieldShape quark = op.quark_shape(1);
  if (!out.empty())
    file.emplace(lattice, out, out_settings, SpinorFile::Content::propagator,
                 quark.with_sources(quark.ls * quark.components));
  Solver solver(lattice);
  const Stopwatch setup;
  if (!setup_in.empty()) solver.preparation().read_setup(setup_in, op.ready(), settings);
  if (!setup_out.empty())
    solver.preparation().write_setup(setup_out, invocation.overwrite(), op.ready(), settings);
  const double file_seconds = invocation.gives(setup_flags) ? setup.seconds() : 0;
  const PionMeasurement pion =
      measure_pion(solver, op.ready(), settings, quark_source, [&](FieldView column, FieldView source) {
        if (file) file->append(column, source);
      });
  if (file) file->commit();

  Json masses = Json::array();
  for (int t = 0; t < std::ssize(pion.correlator); ++t) {
    const auto mass =
        is_periodic ? effective_mass(pion.correlator, t) : decay_rate(pion.correlator, t, source_time);
    masses.push_back(mass ? Json(*mass) : Json());
  }
  const std::array<int, axes>& dims = lattice.geometry().global;
  const std::array<int, axes>& ranks = lattice.grid().ranks();
  Json result{{"dims", dims},
              {"plaquette", plaquette(links.gauge->links())},
              {"pion", pion.correlator},
              {"effective_mass", masses},
              {"iterations", pion.report.iterations},
              {"residual", pion.report.largest_residual()},
              {"applications", pion.report.work.applications},
              {"seconds", pion.report.seconds},
              {"setup_seconds", file_seconds + pion.report.setup_seconds},
              {"gflops", pion.report.gflops()},
              {"backend", lattice.backend().name},
              {"ranks", ranks},
              {"threads", lattice.team().threads()}};
  result.update(boundary_entries(lattice));
  if (!is_periodic) result["source_time"] = source_time;
  if (const auto& fixing = quark_source.gauge_fixing())
    result["gauge_fixing"] = {
        {"iterations", fixing->iterations}, {"theta", fixing->theta}, {"functional", fixing->functional}};
  for (std::size_t t = 0; t < pion.midpoint.size(); ++t) {
    result["midpoint"].push_back(pion.midpoint[t]);
    result["residual_mass"].push_back(pion.midpoint[t] / pion.correlator[t]);
  }
  return result;
}

void print_solve(const Json& result) {
  print_lattice(result, {{"plaquette", result["plaquette"]}});
  if (result.contains("source_time"))
    fmt::print("t counts from the source on slice {}\n", result["source_time"].dump());
  if (result.contains("gauge_fixing")) {
    const Json& fixing = result["gauge_fixing"];
    fmt::print("the wall is in Coulomb gauge, with theta {:.1e} after {} iterations\n",
               fixing["theta"].get<double>(), fixing["iterations"].dump());
  }
  Json rows = Json::array();
  for (std::size_t t = 0; t < result["pion"].size(); ++t) {
    const Json& mass = result["effective_mass"][t];
    rows.push_back({{"t", t},
                    {"pion", fmt::format("{:.10e}", result["pion"][t].get<double>())},
                    {"effective_mass", mass.is_null() ? "-" : fmt::format("{:.5f}", mass.get<double>())}});
    if (result.contains("residual_mass"))
      rows.back()["residual_mass"] = fmt::format("{:.5e}", result["residual_mass"][t].get<double>());
  }
  fmt::print("\n");
  print_table(rows, 0);
  fmt::print("\n");
  const double setup = result["setup_seconds"];
  print_pairs({{"iterations", fmt::format("{} in all columns", result["iterations"].dump())},
               {"true_residual", fmt::format("{:.2e} at most", result["residual"].get<double>())},
               {"applications", result["applications"]},
               {"seconds", fmt::format("{:.3f}{}", result["seconds"].get<double>(),
                                       setup > 0 ? fmt::format(", after {:.3f} of set-up", setup) : "")},
               {"GFLOP/s", fmt::format("{:.1f}", result["gflops"].get<double>())},
               {"back_end", result["backend"]},
               {"rank_grid", result["ranks"]},
               {"threads", result["threads"]}});
}

}  // namespace

Command solve_command() {
  return {"solve",
          "Solve for a propagator and show its pion correlator",
          {{&input_flags},
           {&size_flags},
           {&options::dirac(), {"schur", "u0"}},
           {&options::solver, {"system", "dagger", "guess"}},
           {&setup_flags},
           {&source_kind_flags},
           {&source_flags, {}, "source_"},
           {&output_flags},
           {&options::field_output, {"overwrite"}, "out_"},
           {&overwrite_flags},
           {&options::file},
           {&options::gauge},
           {&options::heat_bath, {"u0"}},
           {&tadpole_flags},
           {&options::lattice}},
          {},
          run_solve,
          print_solve};
}

}  // namespace ql::cli
