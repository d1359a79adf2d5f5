#include "options/chain_options.hpp"

#include <algorithm>
#include <cmath>

#include "hmc/flavours.hpp"
#include "options/settings.hpp"

namespace ql {
namespace {

using enum OptionType;

constexpr OptionSpec trajectory_specs[] = {
    {"integrator", choice, "omelyan", "The integrator, which is the same on every level.",
     "leapfrog|omelyan|force-gradient"},
    {"length", real, "1", "The length of a trajectory in molecular-dynamics time.", "", 1e-6, 1000},
    {"steps", integers, "",
     "The number of steps of level 0 in a trajectory, and then the number of steps that each further level "
     "takes for each link update of the level before it. The gauge force is on the last level. By default 20, "
     "or 10,2 with quarks.",
     "", 1, 1e6},
    {"thermalise", integer, "",
     "The number of initial trajectories that are accepted whatever their energy error. By default 10, or 0 "
     "when the run starts from a gauge file.",
     "", 0, 1e9},
};

constexpr OptionSpec sea_specs[] = {
    {"strange_mass", real, "",
     "The mass of a single flavour, in addition to or in place of the two flavours that --mass gives."},
    {"strange_kappa", real, "", "The kappa of the single flavour, in place of strange_mass."},
    {"hasenbusch", reals, "",
     "The Hasenbusch masses that split the determinant of the two flavours, in rising order. They are twisted "
     "masses, unless the action is mobius.",
     "", 0},
    {"levels", integers, "",
     "The integrator level of each factor of the two flavours' determinant, the lightest first. By default 0.",
     "", 0, most_in_list - 1},
    {"strange_level", integer, "0", "The integrator level of the single flavour.", "", 0, most_in_list - 1},
    {"tolerance", real, "1e-10",
     "The tolerance of the solves for the action, and of the rational approximations.", "", 1e-14, 1e-2},
    {"force_tolerance", real, "1e-8", "The tolerance of the solves for the forces and for the condensate.", "",
     1e-14, 1e-2},
    {"max_iterations", integer, "10000",
     "The most iterations of a solve. A solve that needs more stops the run.", "", 0, 1e9},
};

constexpr OptionSpec transformation_specs[] = {
    {"ft_steps", integer, "1",
     "The number of stout steps in the field transformation. Each smears the eight subsets of links in turn.",
     "", 1, 100},
    {"ft_rho", real, "0.1", "The weight of each staple in the stout steps of the field transformation.", "", 0,
     most_masked_rho},
};

constexpr OptionSpec measurement_specs[] = {
    {"flow_time", real, "",
     "The time of the Wilson flow at which to measure the energy and the topological charge.", "", 0, 1e4},
    {"flow_step", real, "0.02", "The longest step of the flow.", "", 1e-4, 0.15},
    {"noise_vectors", integer, "",
     "The number of noise vectors with which to measure the condensate of the lightest quark.", "", 1,
     max_sources},
};

void refuse_unused(const Options& options, std::string_view needs) {
  if (const auto key = options.first_given()) refuse("{} does nothing without {}", *key, needs);
}

std::vector<int> whole_numbers(const Options& options, std::string_view key) {
  const std::vector<double> numbers = options.list(key);
  return {numbers.begin(), numbers.end()};
}

/// Returns the quarks of the two degenerate flavours, followed by the heavier quarks of the Hasenbusch
/// splitting.
std::vector<Quarks> pair_of(const Options& dirac, const Options& sea) {
  std::vector<Quarks> pair{Quarks(dirac)};
  const FermionAction& action = action_of(dirac);
  const std::string_view key = action.hasenbusch_key;
  for (const double mass : sea.has("hasenbusch") ? sea.list("hasenbusch") : std::vector<double>{}) {
    const double lighter = pair.back().options().real(key);
    if (mass <= std::abs(lighter) || (action.has.walls && mass >= 1))
      refuse("the masses of hasenbusch must rise from {0}{1}, but {2} follows {3}", key,
             action.has.walls ? " and stay below 1" : "", mass, lighter);
    pair.push_back(pair.back().with(key, mass));
  }
  return pair;
}

Quarks single_of(Options dirac, const Options& sea) {
  if (sea.has("strange_mass") && sea.has("strange_kappa"))
    refuse("give strange_mass or strange_kappa, not both");
  const std::string key = sea.has("strange_mass") ? "mass" : "kappa";
  for (const char* of_the_pair : {"mass", "kappa"}) dirac.unset(of_the_pair);
  for (const char* twisted_mass : {"mu", "mu_even", "mu_odd"}) dirac.set(twisted_mass, 0.0);
  dirac.set(key, sea.real("strange_" + key));
  Quarks single(dirac);
  if (single.action().has.walls) {
    if (const double mass = dirac.real("mass"); mass <= 0 || mass >= 1)
      refuse("strange_mass is {}, but must lie between 0 and 1", mass);
    if (dirac.integer("ls") % 2 != 0) refuse("a single flavour needs an even ls, not {}", dirac.integer("ls"));
  }
  return single;
}

Flavours flavours_of(const Options& dirac, const Options& sea) {
  if (!action_of(dirac).has.force) refuse_force();
  Flavours flavours{.solves = {sea.real("tolerance"), sea.real("force_tolerance"),
                               static_cast<int>(sea.integer("max_iterations"))}};
  if (sea.has("strange_mass") || sea.has("strange_kappa")) {
    flavours.single = single_of(dirac, sea);
    flavours.single_level = static_cast<int>(sea.integer("strange_level"));
  } else {
    refuse_unused(sea, {"strange_level"}, "strange_mass or strange_kappa");
  }
  if (!flavours.single || dirac.has("mass") || dirac.has("kappa")) {
    flavours.pair = pair_of(dirac, sea);
    flavours.pair_levels =
        sea.has("levels") ? whole_numbers(sea, "levels") : std::vector(flavours.pair.size(), 0);
    if (flavours.pair_levels.size() != flavours.pair.size())
      refuse("levels has {} entries, but the two flavours have {} factors", flavours.pair_levels.size(),
             flavours.pair.size());
  } else {
    refuse_unused(sea, {"hasenbusch", "levels"}, "mass or kappa");
    refuse_unused(dirac, {"mu", "mu_even", "mu_odd"}, "mass or kappa");
  }
  return flavours;
}

void set_quarks(ChainSettings& chain, const ChainOptions& given) {
  const Flavours flavours = flavours_of(given.dirac, given.sea_quarks);
  chain.action.monomials = monomials_of(flavours);
  chain.action.smearing = smearing_of(given.dirac);
  require_differentiable(chain.action.smearing);
  if (!given.measurement.has("noise_vectors")) return;
  SolverSettings solver;
  solver.tolerance = flavours.solves.force_tolerance;
  solver.max_iterations = flavours.solves.max_iterations;
  const Quarks& lightest = flavours.single && flavours.pair.empty() ? *flavours.single : flavours.pair.front();
  chain.condensate = {lightest, static_cast<int>(given.measurement.integer("noise_vectors")), solver};
}

void check_levels(const ActionSettings& action) {
  for (const MonomialSettings& monomial : action.monomials)
    if (monomial.level > action.gauge_level)
      refuse("there is no level {}: steps gives those from 0 to {}", monomial.level, action.gauge_level);
  for (int level = 0; level < action.gauge_level; ++level)
    if (std::ranges::count(action.monomials, level, &MonomialSettings::level) == 0)
      refuse("steps has {} levels, but no force is on level {}", action.gauge_level + 1, level);
}

void set_dynamics(ChainSettings& chain, const ChainOptions& given) {
  const bool has_quarks = given.dirac.first_given().has_value();
  const Options trajectory = given.trajectory.with_defaults(fmt::format(
      "steps={} thermalise={}", has_quarks ? "10,2" : "20", given.starts_from_file ? 0 : usual_thermalise));
  chain.algorithm = Algorithm::hmc;
  chain.trajectory = {
      trajectory.pick<Integrator>("integrator", {{"leapfrog", Integrator::leapfrog},
                                                 {"omelyan", Integrator::omelyan},
                                                 {"force-gradient", Integrator::force_gradient}}),
      trajectory.real("length"), whole_numbers(trajectory, "steps")};
  chain.thermalise = static_cast<int>(trajectory.integer("thermalise"));
  chain.action.gauge_level = static_cast<int>(chain.trajectory.steps.size()) - 1;
  if (has_quarks) set_quarks(chain, given);
  check_levels(chain.action);
}

}  // namespace

constinit const OptionTable options::trajectory{"trajectory", trajectory_specs};
constinit const OptionTable options::sea_quarks{"sea quarks", sea_specs};
constinit const OptionTable options::transformation{"field transformation", transformation_specs};
constinit const OptionTable options::measurement{"measurements", measurement_specs};

ChainSettings chain_settings(const ChainOptions& given) {
  const HeatBathSettings local = heat_bath_settings(given.updates);
  ChainSettings chain;
  chain.action.gauge = local.action;
  chain.overrelaxation = local.overrelaxation;
  chain.flow = flow_settings(given.measurement);
  if (!chain.flow.time) refuse_unused(given.measurement, {"flow_step"}, "flow_time");
  if (!given.dirac.first_given()) {
    refuse_unused(given.sea_quarks, "quarks: give their action");
    refuse_unused(given.measurement, {"noise_vectors"}, "quarks: give their action");
  }
  if (given.algorithm == "fthmc") {
    chain.action.transformation = {.steps = static_cast<int>(given.transformation.integer("ft_steps")),
                                   .weight = given.transformation.real("ft_rho")};
  } else {
    refuse_unused(given.transformation, "algorithm=fthmc");
  }
  if (given.algorithm == "heatbath") {
    refuse_unused(given.dirac, "algorithm=hmc or fthmc");
    refuse_unused(given.trajectory, "algorithm=hmc or fthmc");
  } else {
    refuse_unused(given.updates, {"overrelaxation"}, "algorithm=heatbath");
    set_dynamics(chain, given);
  }
  return chain;
}

RunIdentity identity_of(const ChainOptions& given) {
  RunIdentity words{fmt::format("algorithm={}", given.algorithm)};
  const auto add = [&](const Options& options, std::initializer_list<std::string_view> only = {}) {
    for (const OptionSpec& spec : options.table().specs)
      if ((only.size() == 0 || std::ranges::count(only, spec.key) > 0) && options.has(spec.key) &&
          !options.is_default(spec.key))
        words.push_back(fmt::format("{}={}", spec.key, options.spelling(spec.key)));
  };
  add(given.updates, {"gauge_action", "beta", "cg", "cg_end", "seed"});
  add(given.dirac);
  add(given.sea_quarks, {"strange_mass", "strange_kappa"});
  add(given.transformation);
  add(given.measurement);
  return words;
}

FlowSettings flow_settings(const Options& measurement) {
  return {measurement.has("flow_time") ? std::optional(measurement.real("flow_time")) : std::nullopt,
          measurement.real("flow_step")};
}

void refuse_unused(const Options& options, std::initializer_list<std::string_view> keys,
                   std::string_view needs) {
  for (const std::string_view key : keys)
    if (options.given(key)) refuse("{} does nothing without {}", key, needs);
}

}  // namespace ql
