// quarkline spectrum: the hadron correlators of an ensemble, and their masses.
#include <fmt/ranges.h>

#include "cli/kept_results.hpp"
#include "cli/plot.hpp"
#include "cli/propagator_flags.hpp"
#include "cli/spectrum_analysis.hpp"
#include "measure/correlators.hpp"
#include "operators/configured_operator.hpp"

namespace ql::cli {
namespace {

constexpr OptionSpec sink_specs[] = {
    {"sink", OptionType::choice, "point", "With gaussian, the sink is smeared as the Gaussian source is.",
     "point|gaussian"},
};
constexpr OptionTable sink_flags{"sink", sink_specs};

constexpr OptionSpec spectrum_file_specs[] = {
    {"checkpoint", OptionType::path, "",
     "A folder to keep each configuration's correlators in, and to take them from if they are there."},
    {"plot", OptionType::path, "",
     "A picture of the correlators and the effective masses, whose extension gives its format. It needs "
     "Matplotlib."},
};
constexpr OptionTable spectrum_file_flags{"results", spectrum_file_specs};

bool smears_sink(const Invocation& invocation) { return invocation.options(sink_flags).is("sink", "gaussian"); }

/// The masses that the correlators determine. Warns of correlators that do not belong to the hadron of their
/// name.
std::vector<std::string> masses_to_fit(const Invocation& invocation, const PropagatorFlags& propagator) {
  std::vector<std::string> masses{"pion"};
  if (!propagator.action().has.spin) return masses;
  const Options& dirac = propagator.dirac();
  const BoundaryPhases boundary = boundary_of(dirac);
  const auto moves_baryons = [](Complex phase) { return std::abs(phase * phase * phase - 1.0) > 1e-12; };
  if (dirac.real("mu") != 0 || dirac.real("mu_even") != 0 || dirac.real("mu_odd") != 0) {
    invocation.log(
        LogLevel::warning,
        "rho, nucleon and delta get no masses: with a twisted mass their correlators are those of the "
        "twisted basis, where they mix with the opposite parity");
  } else if (invocation.options(source_kind_flags).is("source", "noise")) {
    invocation.log(LogLevel::warning,
                   "nucleon and delta get no masses: their correlators from Z4 noise average to zero");
    masses.emplace_back("rho");
  } else if (std::ranges::any_of(std::span(boundary).first(time_axis), moves_baryons)) {
    invocation.log(LogLevel::warning,
                   "nucleon and delta get no masses: with this boundary in space they cannot be at rest");
    masses.emplace_back("rho");
  } else {
    masses.insert(masses.end(), {"rho", "nucleon", "delta"});
  }
  // The Ward identities hold only for local operators at the sink.
  if (smears_sink(invocation)) return masses;
  masses.emplace_back("pcac");
  if (propagator.action().has.walls) masses.emplace_back("residual");
  return masses;
}

/// The flags that the correlators depend on, in a standard order and spelling. The solver's method, the back
/// end and the ranks change them only within the tolerance.
std::string physical_settings(const Invocation& invocation) {
  std::vector<std::string> words;
  const auto add = [&](const OptionTable& table, std::string_view prefix = {},
                       std::initializer_list<std::string_view> only = {}) {
    const Options flags = invocation.options(table);
    for (const OptionSpec& spec : table.specs)
      if (flags.given(spec.key) && (only.size() == 0 || std::ranges::count(only, spec.key) > 0))
        words.push_back(fmt::format("{}{}={}", prefix, spec.key, flags.spelling(spec.key)));
  };
  add(options::dirac());
  add(source_kind_flags);
  add(source_flags, "source_");
  add(sink_flags);
  add(options::gauge);
  add(options::solver, "", {"tolerance", "stop", "site_tolerance", "absolute_tolerance"});
  return fmt::format("{}", fmt::join(words, " "));
}

/// Everything that the correlators of these links depend on.
Json correlators_key(const Invocation& invocation, const Links& links) {
  // The checksum is of the links rounded to 32 bits, so it does not tell a file from its copy in 32 bits.
  Json key{{"command", "spectrum"},
           {"checksum", fmt::format("{:016x}", static_cast<std::uint64_t>(links.gauge->checksum()))},
           {"precision", 8 * links.header.real_bytes},
           {"settings", physical_settings(invocation)}};
  key.update(lattice_entries(*links.lattice));
  return key;
}

Json correlators_of(const Invocation& invocation, const PropagatorFlags& propagator, const Links& links) {
  const BoundaryPhases boundary = boundary_of(propagator.dirac());
  const SourceSettings settings = propagator.source_on(*links.lattice);
  ConfiguredOperator op(links.gauge, propagator.dirac());
  QuarkSource source(*links.gauge, boundary, settings);
  std::optional<QuarkSmearer> sink;
  if (smears_sink(invocation)) sink.emplace(*links.gauge, boundary, settings.gaussian());
  Solver solver(*links.lattice);
  const Correlators found =
      measure_correlators(solver, op.ready(), propagator.solver(), boundary, source, sink ? &*sink : nullptr);
  Json lists{{"pion", found.pion}};
  if (!found.rho.empty())
    lists.update(
        {{"rho", found.rho}, {"a4_p", found.a4_p}, {"nucleon", found.nucleon}, {"delta", found.delta}});
  if (!found.midpoint.empty()) lists["midpoint"] = found.midpoint;
  return lists;
}

Json run_spectrum(const Invocation& invocation) {
  const PropagatorFlags propagator(invocation);
  if (const FermionAction& action = propagator.action(); action.doublet == &action)
    refuse(
        "action={} mixes its two flavours, so its propagator alone gives no hadron: for twisted-mass pions use "
        "action=wilson or clover with mu",
        action.name);
  if (smears_sink(invocation) && !invocation.options(source_kind_flags).is("source", "gaussian"))
    refuse("--sink gaussian needs --source gaussian, whose smearing it repeats");
  const SpectrumAnalysis analysis(invocation, masses_to_fit(invocation, propagator));
  const std::string picture = invocation.path(spectrum_file_flags, "plot");
  std::vector<NamedPath> inputs;
  inputs.reserve(invocation.files.size());
  for (const std::string& path : invocation.files) inputs.push_back({"a gauge file", path});
  invocation.check_files(inputs, {{"plot", picture}});
  if (!picture.empty()) require_drawable(*invocation.comm, picture);
  KeptResults kept(*invocation.comm, invocation.path(spectrum_file_flags, "checkpoint"));

  int source_time = 0;
  TimeReach reach{};
  Ensemble ensemble = measure_ensemble(invocation, [&](std::size_t, const Links& links) {
    source_time = propagator.source_on(*links.lattice).position[time_axis];
    reach = reach_of(links.lattice->geometry(), source_time);
    analysis.require_ranges_within(reach);
    return kept.find_or_measure(correlators_key(invocation, links),
                                [&] { return correlators_of(invocation, propagator, links); });
  });

  Json result = ensemble.lattice;
  result.update({{"settings", physical_settings(invocation)},
                 {"source_time", source_time},
                 {"averaged", ensemble.averaged_files()}});
  result.update(analysis.analyse(ensemble, reach));
  result["configurations"] = std::move(ensemble.configurations);
  try {
    if (!picture.empty()) draw(*invocation.comm, result, picture);
  } catch (const Error& error) {
    // The numbers are worth far more than their picture, and must still be printed.
    invocation.log(LogLevel::warning, "{}", error.what());
  }
  return result;
}

void print_spectrum(const Json& result) {
  print_lattice(result, {{"settings", result["settings"]},
                         {"source_time", result["source_time"]},
                         {"configurations", result["averaged"].size()}});
  print_analysis(result);
}

}  // namespace

Command spectrum_command() {
  return {.name = "spectrum",
          .summary = "Measure the hadron correlators of an ensemble, and fit their masses",
          .flags = {{&options::dirac(), {"schur"}},
                    {&source_kind_flags},
                    {&source_flags, {}, "source_"},
                    {&sink_flags},
                    {&analysis_flags},
                    {&ensemble_flags},
                    {&spectrum_file_flags},
                    {&overwrite_flags},
                    {&options::solver, {"system", "dagger", "guess"}},
                    {&size_flags},
                    {&options::file},
                    {&options::gauge},
                    {&options::lattice}},
          .files = {{.name = "file", .help = "One or more gauge files", .repeats = true}},
          .run = run_spectrum,
          .print = print_spectrum,
          .takes_config = true};
}

}  // namespace ql::cli
