// quarkline measure: the observables of a gauge file or of an ensemble, or the averages of a run's log.
#include "cli/averages.hpp"
#include "cli/ensemble.hpp"
#include "cli/run_flags.hpp"
#include "cli/tables.hpp"
#include "gauge/folded_signs.hpp"
#include "io/formats.hpp"
#include "measure/condensate.hpp"
#include "measure/flow_scales.hpp"
#include "operators/configured_operator.hpp"

namespace ql::cli {
namespace {

constexpr OptionSpec history_specs[] = {
    {"discard", OptionType::integer, "",
     "The updates at the start of a log to leave out. By default a tenth. Trajectories that were accepted by "
     "force are always left out.",
     "", 0, 1e9},
};
constexpr OptionTable history_flags{"log", history_specs};

constexpr OptionSpec noise_specs[] = {
    {"seed", OptionType::integer, "1", "Of the condensate's noise.", "", 0, options::most_seed},
};
constexpr OptionTable noise_flags{"noise", noise_specs};

/// Reads the history from a run's log. The result is empty if the file is not a log. Collective.
std::optional<History> history_in(Communicator& comm, const std::string& path) {
  std::optional<History> history;
  io::naming(
      path, [&] { comm.together([&] { history = History::from_file(*open_alone(path, FileAccess::read)); }); });
  return history;
}

Json measure_history(const Invocation& invocation, const History& history) {
  for (const auto& [table, flags] : invocation.flags)
    if (table != &history_flags && table != &options::lattice)
      refuse("{} is for a gauge file, and this is a run's log", flags.begin()->first);
  const int unusable = unusable_updates(history, forced_updates(history));
  if (unusable > 0 && unusable >= history.size())
    refuse("the Metropolis test has accepted none of the log's {} trajectories, so there is nothing to average",
           history.size());
  const int discarded =
      std::max(unusable, invocation.gives(history_flags)
                             ? static_cast<int>(invocation.options(history_flags).integer("discard"))
                             : usually_discarded(history));
  if (discarded >= history.size())
    refuse("the log has {} updates, so none is left after {}", history.size(), discarded);
  return averages_of(history, discarded);
}

Json number_or_null(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

/// A row for each time slice, with the plaquettes of the links and the observables at the end of the flow.
Json measure_slices(MatrixView links, const Json& flowed) {
  const Reals spatial = mean_loop_by_slice(links, spatial_plaquettes());
  const Reals temporal = mean_loop_by_slice(links, temporal_plaquettes());
  Json rows = Json::array();
  for (int t = 0; t < std::ssize(spatial); ++t)
    rows.push_back(
        {{"t", t},
         {"spatial_plaquette", spatial[t]},
         {"temporal_plaquette", t < links.lattice().geometry().far_slice() ? Json(temporal[t]) : Json()},
         {"flowed_energy", flowed["energy_by_slice"][t]},
         {"topological_charge", flowed["charge_by_slice"][t]}});
  return rows;
}

Json flow_entries(MatrixView links, const std::vector<FlowPoint>& curve) {
  Json points = Json::array();
  for (const auto& [time, strength] : curve) {
    points.push_back({{"time", time}, {"energy", strength.energy}, {"topological_charge", strength.charge}});
    if (strength.energy_by_slice.size() > 0)
      points.back().update(
          {{"energy_by_slice", strength.energy_by_slice}, {"charge_by_slice", strength.charge_by_slice}});
  }
  Json result{{"flow_time", curve.back().time},
              {"flowed_energy", curve.back().strength.energy},
              {"topological_charge", curve.back().strength.charge},
              {"t0", number_or_null(scale_t0(curve))},
              {"w0", number_or_null(scale_w0(curve))},
              {"flow", points}};
  if (!links.lattice().time_boundary().is_periodic()) result["slices"] = measure_slices(links, points.back());
  return result;
}

Json measure_condensate(const Invocation& invocation, const Links& links, const SolverSettings& settings) {
  ConfiguredOperator op(links.gauge, invocation.options(options::dirac()));
  Solver solver(*links.lattice);
  // The noise depends on the checksum of the links, so that its error averages out over an ensemble.
  const CondensateNoise noise{
      static_cast<int>(
          invocation.options(options::measurement).with_defaults("noise_vectors=8").integer("noise_vectors")),
      static_cast<std::uint64_t>(invocation.options(noise_flags).integer("seed")),
      static_cast<std::uint64_t>(links.gauge->checksum())};
  const Estimate found = estimate_independent(condensate_samples(solver, op.ready(), settings, noise));
  return {{"condensate", found.mean}, {"condensate_error", found.error}};
}

/// The solver's settings, if the flags ask for the condensate. Bad flags are thus refused before any links are
/// read.
std::optional<SolverSettings> condensate_solves(const Invocation& invocation) {
  if (!invocation.gives(options::dirac()) && !invocation.gives(options::solver) &&
      !invocation.gives(noise_flags) && !invocation.gives(options::measurement, "noise_vectors"))
    return std::nullopt;
  const Quarks complete(invocation.options(options::dirac()));
  return invocation.solver_settings();
}

/// The measurements that need no flow. Each is one number.
Json measure_unflowed(const Invocation& invocation, const Links& links,
                      const std::optional<SolverSettings>& solves) {
  refuse_staggered_phases(*links.gauge, "take them out first");
  Json result;
  for (const auto& [name, value] : loop_measurements(links.gauge->links())) result[name] = value;
  if (solves) result.update(measure_condensate(invocation, links, *solves));
  return result;
}

Json measure_one_file(const Invocation& invocation) {
  const std::optional<SolverSettings> solves = condensate_solves(invocation);
  const Links links = read_links(invocation, invocation.files[0]);
  const MatrixView field = links.gauge->links();
  Json result = lattice_entries(*links.lattice);
  result.update(measure_unflowed(invocation, links, solves));
  result.update(
      flow_entries(field, flow_curve(field, flow_settings(invocation.options(options::measurement)))));
  return result;
}

bool has_errors(const FlowScales& scales) {
  return std::isfinite(scales.t0.estimate().error) && std::isfinite(scales.w0.estimate().error);
}

Json measure_many_files(const Invocation& invocation) {
  const std::optional<SolverSettings> solves = condensate_solves(invocation);
  FlowSettings flow = flow_settings(invocation.options(options::measurement));
  std::vector<std::vector<FlowPoint>> curves(invocation.files.size());
  // The mean curve ends where the shortest does, so each file is flowed at least as far as those before it.
  const auto measure_flow = [&](std::size_t place, const Links& links) {
    curves[place] = flow_curve(links.gauge->links(), flow);
    flow.least_time = curves[place].back().time;
    return flow_entries(links.gauge->links(), curves[place]);
  };
  Json unflowed;
  Ensemble ensemble = measure_ensemble(invocation, [&](std::size_t place, const Links& links) {
    Json result = unflowed = measure_unflowed(invocation, links, solves);
    result.update(measure_flow(place, links));
    return result;
  });
  const auto chain_scales = [&] {
    std::vector<std::vector<FlowPoint>> chain;
    chain.reserve(ensemble.chain.size());
    for (const std::size_t place : ensemble.chain) chain.push_back(curves[place]);
    return flow_scales(chain);
  };
  // The first files may have stopped too early for the ensemble's scales.
  FlowScales scales = chain_scales();
  for (std::size_t place = 0; curves[place].back().time < flow.least_time && !has_errors(scales); ++place) {
    ensemble.configurations[place].update(measure_flow(place, read_links(invocation, invocation.files[place])));
    scales = chain_scales();
  }

  const std::size_t last_step = scales.energies.size() - 1;
  Samples charges;
  for (const std::size_t place : ensemble.chain) charges.push_back({curves[place][last_step].strength.charge});
  std::vector<NamedEstimate> estimates;
  unflowed.erase("condensate_error");
  for (const auto& member : unflowed.items())
    estimates.push_back({member.key(), means_of(ensemble.samples(member.key()))[0].estimate()});
  estimates.insert(estimates.end(), {{"flowed_energy", scales.energies.back().estimate()},
                                     {"topological_charge", means_of(charges)[0].estimate()},
                                     {"t0", scales.t0.estimate()},
                                     {"w0", scales.w0.estimate()}});
  warn_of_lower_bounds(invocation.log, ensemble, estimates);

  const std::vector<FlowPoint>& times = curves[ensemble.chain[0]];
  Json result = ensemble.lattice;
  result.update({{"averaged", ensemble.averaged_files()}, {"flow_time", times[last_step].time}});
  for (const auto& [name, found] : estimates) {
    result.update({{name, found.mean}, {name + "_error", found.error}});
    result["averages"][name] = estimate_entries(found);
  }
  for (std::size_t step = 0; step <= last_step; ++step) {
    const Estimate energy = scales.energies[step].estimate();
    result["flow"].push_back(
        {{"time", times[step].time}, {"energy", energy.mean}, {"energy_error", energy.error}});
  }
  result["configurations"] = std::move(ensemble.configurations);
  return result;
}

Json run_measure(const Invocation& invocation) {
  for (const std::string& path : invocation.files)
    if (const std::optional<History> history = history_in(*invocation.comm, path)) {
      if (invocation.files.size() > 1) refuse("{} is a run's log, which must be the only file", path);
      return measure_history(invocation, *history);
    }
  if (invocation.gives(history_flags))
    refuse("discard is for a run's log, and {} is not one", invocation.files[0]);
  return invocation.files.size() == 1 ? measure_one_file(invocation) : measure_many_files(invocation);
}

void print_measure(const Json& result) {
  if (result.contains("updates")) return print_averages(result);
  if (result.contains("averaged")) {
    print_lattice(result, {{"configurations", result["averaged"].size()}, {"flow_time", result["flow_time"]}});
    fmt::print("\n");
    return print_estimates(result["averages"]);
  }
  Json pairs = result;
  pairs.erase("flow");
  pairs.erase("slices");
  print_pairs(pairs);
  if (!result.contains("slices")) return;
  fmt::print("\n");
  print_table(result["slices"], 8);
}

}  // namespace

Command measure_command() {
  return {
      "measure",
      "Measure a gauge file or an ensemble, with the condensate if quarks are given, or average the log of a "
      "run",
      {{&options::measurement},
       {&options::dirac(), {"schur"}},
       {&noise_flags},
       {&options::solver, {"system", "dagger", "guess"}},
       {&ensemble_flags},
       {&history_flags},
       {&size_flags},
       {&options::file},
       {&options::gauge},
       {&options::lattice}},
      {{.name = "file", .help = "One or more gauge files, or a log of quarkline generate", .repeats = true}},
      run_measure,
      print_measure};
}

}  // namespace ql::cli
