#include "cli/run_flags.hpp"

#include <algorithm>
#include <cmath>

namespace ql::cli {
namespace {

using enum OptionType;

constexpr OptionSpec run_specs[] = {
    {"algorithm", choice, "",
     "By default heatbath, or hmc with quarks. fthmc is HMC with a field transformation.",
     "heatbath|hmc|fthmc"},
    {"start", choice, "unit", "The first links.", "unit|random"},
    {"gauge", path, "", "A gauge file to start from instead. Updates are numbered on from its number."},
    {"out", path, "", "A file for the last links."},
    {"save_every", integer, "",
     "Also write the links whose number is a multiple of this, with that number in the name.", "", 1, 1e9},
    {"log", path, "", "A CSV file that gets a line for each update."},
    {"checkpoint", path, "", "A file to keep the run's state in, and to go on from if it is there."},
    {"checkpoint_every", integer, "1", "The updates between checkpoints.", "", 1, 1e9},
};

constexpr OptionSpec trajectory_specs[] = {
    {"integrator", choice, "omelyan", "On every level.", "leapfrog|omelyan|force-gradient"},
    {"length", real, "1", "Of a trajectory.", "", 1e-6, 1000},
    {"steps", integers, "",
     "Those of level 0 in a trajectory, then those of each further level in each move of the one before. The "
     "gauge force is on the last. By default 20, or 10,2 with quarks.",
     "", 1, 1e6},
    {"thermalise", integer, "",
     "The first trajectories, which are accepted whatever their error. By default 10, or 0 from a gauge file.",
     "", 0, 1e9},
};

constexpr OptionSpec sea_specs[] = {
    {"strange_mass", real, "", "The mass of a single flavour, beside or in place of the two with --mass."},
    {"strange_kappa", real, "", "The same as a kappa."},
    {"hasenbusch", reals, "",
     "Rising masses that split the two flavours' determinant: twisted ones, unless the action is mobius.", "",
     0},
    {"levels", integers, "", "The level of each of those factors, the lightest first. By default 0.", "", 0,
     most_in_list - 1},
    {"strange_level", integer, "0", "That of the single flavour.", "", 0, most_in_list - 1},
    {"tolerance", real, "1e-10", "Of the solves for the action, and of rational functions.", "", 1e-14, 1e-2},
    {"force_tolerance", real, "1e-8", "Of the solves for forces and the condensate.", "", 1e-14, 1e-2},
    {"max_iterations", integer, "10000", "Of a solve. One that needs more stops the run.", "", 0, 1e9},
};

constexpr OptionSpec transformation_specs[] = {
    {"ft_steps", integer, "1", "Stout steps, each over the eight subsets of links in turn.", "", 1, 100},
    {"ft_rho", real, "0.1", "The weight of each staple in them.", "", 0, most_masked_rho},
};

constexpr OptionSpec measurement_specs[] = {
    {"flow_time", real, "",
     "The time of the Wilson flow at which to measure the energy and the topological charge.", "", 0, 1e4},
    {"flow_step", real, "0.02", "The longest step of the flow.", "", 1e-4, 0.15},
    {"noise_vectors", integer, "", "For the condensate, of the lightest quark.", "", 1, max_sources},
};

void refuse_unused(const Invocation& invocation, const OptionTable& table, std::string_view needs) {
  if (invocation.gives(table))
    refuse("{} does nothing without {}", invocation.flags.at(&table).begin()->first, needs);
}

void refuse_unused(const Options& options, std::initializer_list<std::string_view> keys,
                   std::string_view needs) {
  for (const std::string_view key : keys)
    if (options.given(key)) refuse("{} does nothing without {}", key, needs);
}

std::vector<int> whole_numbers(const Options& options, std::string_view key) {
  const std::vector<double> numbers = options.list(key);
  return {numbers.begin(), numbers.end()};
}

QuarkParameters quark_parameters(const Options& dirac) {
  const ActionParameters parameters = action_parameters(dirac);
  if (const auto* const mobius = std::get_if<MobiusParameters>(&parameters)) return *mobius;
  return std::get<WilsonParameters>(parameters);
}

std::vector<QuarkParameters> pair_of(Options dirac, const Options& sea) {
  const bool mobius = dirac.is("action", "mobius");
  const char* const key = mobius ? "mass" : "mu";
  std::vector<QuarkParameters> pair{quark_parameters(dirac)};
  for (const double mass : sea.has("hasenbusch") ? sea.list("hasenbusch") : std::vector<double>{}) {
    if (mass <= std::abs(dirac.real(key)) || (mobius && mass >= 1))
      refuse("the masses of hasenbusch must rise from {0}{1}, but {2} follows {3}", key,
             mobius ? " and stay below 1" : "", mass, dirac.real(key));
    dirac.set(key, mass);
    pair.push_back(quark_parameters(dirac));
  }
  return pair;
}

QuarkParameters single_of(Options dirac, const Options& sea) {
  if (sea.has("strange_mass") && sea.has("strange_kappa"))
    refuse("give strange_mass or strange_kappa, not both");
  const std::string key = sea.has("strange_mass") ? "mass" : "kappa";
  dirac.unset("mass");
  dirac.unset("kappa");
  dirac.set("mu", 0.0);
  dirac.set(key, sea.real("strange_" + key));
  const QuarkParameters single = quark_parameters(dirac);
  if (const auto* const mobius = std::get_if<MobiusParameters>(&single)) {
    if (mobius->mass <= 0 || mobius->mass >= 1)
      refuse("strange_mass is {}, but must lie between 0 and 1", mobius->mass);
    if (mobius->ls % 2 != 0) refuse("a single flavour needs an even ls, not {}", mobius->ls);
  }
  return single;
}

void set_quarks(ActionSettings& action, const Options& dirac, const Options& sea) {
  if (dirac.is("action", "staggered") || dirac.is("action", "brillouin")) refuse_force();
  const bool has_single = sea.has("strange_mass") || sea.has("strange_kappa");
  if (has_single) {
    action.single = single_of(dirac, sea);
    action.single_level = static_cast<int>(sea.integer("strange_level"));
  } else {
    refuse_unused(sea, {"strange_level"}, "strange_mass or strange_kappa");
  }
  if (!has_single || dirac.has("mass") || dirac.has("kappa")) {
    action.pair = pair_of(dirac, sea);
    action.pair_levels = sea.has("levels") ? whole_numbers(sea, "levels") : std::vector(action.pair.size(), 0);
    if (action.pair_levels.size() != action.pair.size())
      refuse("levels has {} entries, but the two flavours have {} factors", action.pair_levels.size(),
             action.pair.size());
  } else {
    refuse_unused(sea, {"hasenbusch", "levels"}, "mass or kappa");
    refuse_unused(dirac, {"mu"}, "mass or kappa");
  }
  action.smearing = smearing_of(dirac);
  require_differentiable(action.smearing);
  action.solves = {sea.real("tolerance"), sea.real("force_tolerance"),
                   static_cast<int>(sea.integer("max_iterations"))};
}

void check_levels(const ActionSettings& action) {
  std::vector<int> used = action.pair_levels;
  if (action.single) used.push_back(action.single_level);
  for (const int level : used)
    if (level > action.gauge_level)
      refuse("there is no level {}: steps gives those from 0 to {}", level, action.gauge_level);
  for (int level = 0; level < action.gauge_level; ++level)
    if (std::ranges::count(used, level) == 0)
      refuse("steps has {} levels, but no force is on level {}", action.gauge_level + 1, level);
}

void set_dynamics(ChainSettings& chain, const Invocation& invocation) {
  const Options given =
      invocation.options(trajectory_flags)
          .with_defaults(fmt::format("steps={} thermalise={}", invocation.gives(options::dirac) ? "10,2" : "20",
                                     invocation.gives(run_flags, "gauge") ? 0 : usual_thermalise));
  chain.algorithm = Algorithm::hmc;
  chain.trajectory = {given.pick<Integrator>("integrator", {{"leapfrog", Integrator::leapfrog},
                                                            {"omelyan", Integrator::omelyan},
                                                            {"force-gradient", Integrator::force_gradient}}),
                      given.real("length"), whole_numbers(given, "steps")};
  chain.thermalise = static_cast<int>(given.integer("thermalise"));
  chain.action.gauge_level = static_cast<int>(chain.trajectory.steps.size()) - 1;
  if (invocation.gives(options::dirac))
    set_quarks(chain.action, invocation.options(options::dirac), invocation.options(sea_flags));
  check_levels(chain.action);
}

ChainSettings chain_settings(const Invocation& invocation, std::string_view algorithm) {
  const Options updates = invocation.options(options::heat_bath);
  const Options measurement = invocation.options(measurement_flags);
  const HeatBathSettings local = heat_bath_settings(updates);
  ChainSettings chain;
  chain.action.gauge = local.action;
  chain.overrelaxation = local.overrelaxation;
  chain.flow = flow_settings(measurement);
  if (!chain.flow.time) refuse_unused(measurement, {"flow_step"}, "flow_time");
  if (measurement.has("noise_vectors"))
    chain.noise_vectors = static_cast<int>(measurement.integer("noise_vectors"));
  if (!invocation.gives(options::dirac)) {
    refuse_unused(invocation, sea_flags, "quarks: give their action");
    refuse_unused(measurement, {"noise_vectors"}, "quarks: give their action");
  }
  if (algorithm == "fthmc") {
    const Options transformation = invocation.options(transformation_flags);
    chain.action.transformation = {.steps = static_cast<int>(transformation.integer("ft_steps")),
                                   .weight = transformation.real("ft_rho")};
  } else {
    refuse_unused(invocation, transformation_flags, "algorithm=fthmc");
  }
  if (algorithm == "heatbath") {
    refuse_unused(invocation, options::dirac, "algorithm=hmc or fthmc");
    refuse_unused(invocation, trajectory_flags, "algorithm=hmc or fthmc");
  } else {
    refuse_unused(updates, {"overrelaxation"}, "algorithm=heatbath");
    set_dynamics(chain, invocation);
  }
  return chain;
}

/// The rest only tunes the algorithm, and may change when a run goes on.
RunIdentity identity_of(const Invocation& invocation, std::string_view algorithm) {
  RunIdentity words{fmt::format("algorithm={}", algorithm)};
  const auto add = [&](const OptionTable& table, std::initializer_list<std::string_view> only = {}) {
    const Options options = invocation.options(table);
    for (const OptionSpec& spec : table.specs)
      if ((only.size() == 0 || std::ranges::count(only, spec.key) > 0) && options.has(spec.key) &&
          !options.is_default(spec.key))
        words.push_back(fmt::format("{}={}", spec.key, options.spelling(spec.key)));
  };
  add(options::heat_bath, {"gauge_action", "beta", "seed"});
  add(options::dirac);
  add(sea_flags, {"strange_mass", "strange_kappa"});
  add(transformation_flags);
  add(measurement_flags);
  return words;
}

}  // namespace

constinit const OptionTable run_flags{"run", run_specs};
constinit const OptionTable trajectory_flags{"trajectory", trajectory_specs};
constinit const OptionTable sea_flags{"sea quarks", sea_specs};
constinit const OptionTable transformation_flags{"field transformation", transformation_specs};
constinit const OptionTable measurement_flags{"measurements", measurement_specs};

FlowSettings flow_settings(const Options& measurement) {
  return {measurement.has("flow_time") ? std::optional(measurement.real("flow_time")) : std::nullopt,
          measurement.real("flow_step")};
}

RunSettings run_settings(const Invocation& invocation) {
  const Options run = invocation.options(run_flags).with_defaults(
      invocation.gives(options::dirac) ? "algorithm=hmc" : "algorithm=heatbath");
  const auto path_of = [&](const char* key) { return invocation.path(run_flags, key); };
  if (run.has("gauge") && run.given("start")) refuse("give gauge or start, not both");
  if (!run.has("checkpoint")) refuse_unused(run, {"checkpoint_every"}, "checkpoint");
  if (!run.has("out")) {
    refuse_unused(run, {"save_every"}, "out");
    if (invocation.gives(options::gauge_output)) refuse("the flags that begin with --out- need --out FILE");
  } else {
    require_three_colours();
  }
  const HeatBathSettings updates = heat_bath_settings(invocation.options(options::heat_bath));
  return {.chain = chain_settings(invocation, run.text("algorithm")),
          .identity = identity_of(invocation, run.text("algorithm")),
          .updates = updates.updates,
          .files = {.checkpoint = path_of("checkpoint"),
                    .checkpoint_every = static_cast<int>(run.integer("checkpoint_every")),
                    .log = path_of("log"),
                    .out = path_of("out"),
                    .save_every = run.has("save_every") ? static_cast<int>(run.integer("save_every")) : 0,
                    .write = write_settings(invocation.options(options::gauge_output), path_of("out")),
                    .inputs = invocation.inputs({{"gauge", path_of("gauge")}}),
                    .continues_series = number_in_series(path_of("gauge"), path_of("out")).has_value()},
          .seed = updates.seed,
          .start_given = run.has("gauge") || run.given("start"),
          .thermalise_given = invocation.gives(trajectory_flags, "thermalise")};
}

}  // namespace ql::cli
