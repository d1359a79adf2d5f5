// quarkline measure: the observables of a gauge file, or the averages of a run's log.
#include "cli/averages.hpp"
#include "cli/links.hpp"
#include "cli/run_flags.hpp"
#include "cli/tables.hpp"
#include "gauge/folded_signs.hpp"
#include "io/formats.hpp"
#include "measure/condensate.hpp"
#include "measure/statistics.hpp"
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

Json measure_flow(MatrixView links, const FlowSettings& settings) {
  const std::vector<FlowPoint> curve = flow_curve(links, settings);
  Json points = Json::array();
  for (const auto& [time, strength] : curve) {
    points.push_back({{"time", time}, {"energy", strength.energy}, {"topological_charge", strength.charge}});
    if (strength.energy_by_slice.size() > 0)
      points.back().update(
          {{"energy_by_slice", strength.energy_by_slice}, {"charge_by_slice", strength.charge_by_slice}});
  }
  return {{"flow_time", curve.back().time},
          {"flowed_energy", curve.back().strength.energy},
          {"topological_charge", curve.back().strength.charge},
          {"t0", number_or_null(scale_t0(curve))},
          {"w0", number_or_null(scale_w0(curve))},
          {"flow", points}};
}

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

Json measure_links(const Invocation& invocation) {
  if (invocation.gives(history_flags))
    refuse("discard is for a run's log, and {} is not one", invocation.files[0]);
  std::optional<SolverSettings> solves;
  if (invocation.gives(options::dirac()) || invocation.gives(options::solver) ||
      invocation.gives(noise_flags) || invocation.gives(options::measurement, "noise_vectors")) {
    // Bad flags are refused before the links are read.
    const Quarks complete(invocation.options(options::dirac()));
    solves = invocation.solver_settings();
  }
  const Links links = read_links(invocation, invocation.files[0]);
  refuse_staggered_phases(*links.gauge, "take them out first");
  const MatrixView field = links.gauge->links();
  const std::array<int, axes>& dims = links.header.dims;
  Json result{{"dims", dims}};
  result.update(boundary_entries(*links.lattice));
  for (const auto& [name, value] : loop_measurements(field)) result[name] = value;
  if (solves) result.update(measure_condensate(invocation, links, *solves));
  result.update(measure_flow(field, flow_settings(invocation.options(options::measurement))));
  if (!links.lattice->time_boundary().is_periodic())
    result["slices"] = measure_slices(field, result["flow"].back());
  return result;
}

Json run_measure(const Invocation& invocation) {
  const std::optional<History> history = history_in(*invocation.comm, invocation.files[0]);
  return history ? measure_history(invocation, *history) : measure_links(invocation);
}

void print_measure(const Json& result) {
  if (result.contains("averages")) return print_averages(result);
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
  return {"measure",
          "Measure a gauge file, with its condensate if quarks are given, or average the log of a run",
          {{&options::measurement},
           {&options::dirac(), {"schur"}},
           {&noise_flags},
           {&options::solver, {"system", "dagger", "guess"}},
           {&history_flags},
           {&size_flags},
           {&options::file},
           {&options::gauge},
           {&options::lattice}},
          {{"file", "A gauge file, or a log of quarkline generate"}},
          run_measure,
          print_measure};
}

}  // namespace ql::cli
