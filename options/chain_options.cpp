#include "options/chain_options.hpp"

#include <algorithm>

#include "options/flavour_options.hpp"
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
    flow_specs[1],
    {"noise_vectors", integer, "",
     "The number of noise vectors with which to measure the condensate of the lightest quark.", "", 1,
     max_sources},
    {"reweighting_vectors", integer, "4",
     "The number of noise vectors for each reweighting factor, of a regulator or of a fixed rational function.",
     "", 0, max_sources},
    {"sign", choice, "on",
     "Measure the sign of the determinant, if there is a single flavour of Wilson or clover quarks.", "on|off"},
};

void refuse_unused(const Options& options, std::string_view needs) {
  if (const auto key = options.first_given()) refuse("{} does nothing without {}", *key, needs);
}

void set_reweighting(ChainSettings& chain, const Flavours& flavours, const Options& measurement) {
  if (!flavours.regulator && !flavours.rational)
    refuse_unused(measurement, {"reweighting_vectors"}, "regulator or strange_range");
  if (const auto vectors = static_cast<int>(measurement.integer("reweighting_vectors")); vectors > 0)
    chain.reweighting = reweighting_factors(flavours, vectors);
  if (!flavours.single || !flavours.single->action().has_key("mu"))
    refuse_unused(measurement, {"sign"}, "a single flavour of Wilson or clover quarks");
  else if (measurement.is("sign", "on"))
    chain.reweighting.push_back(sign_of_determinant(*flavours.single, flavours.solves));
}

void set_quarks(ChainSettings& chain, const ChainOptions& given) {
  const Flavours flavours = flavours_of(given.dirac, given.sea_quarks);
  chain.action.monomials = monomials_of(flavours);
  if (action_of(given.dirac).has_key("naik_epsilon") && given.updates.is("gauge_action", "one-loop-symanzik"))
    chain.action.gauge =
        gauge_action_of(given.updates.with_defaults(fmt::format("hisq_flavours={}", flavours.count())));
  chain.action.smearing = smearing_of(given.dirac);
  require_differentiable(chain.action.smearing);
  set_reweighting(chain, flavours, given.measurement);
  if (!given.measurement.has("noise_vectors")) return;
  SolverSettings solver;
  solver.tolerance = flavours.solves.force_tolerance;
  solver.max_iterations = flavours.solves.max_iterations;
  const Quarks& lightest = flavours.regulator                         ? flavours.regulator->physical
                           : flavours.single && flavours.pair.empty() ? *flavours.single
                                                                      : flavours.pair.front();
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
    refuse_unused(given.measurement, {"noise_vectors", "reweighting_vectors", "sign"},
                  "quarks: give their action");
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
  add(given.updates, {"gauge_action", "beta", "cg", "cg_end", "rectangle", "u0", "seed"});
  // The default of this key depends on the quarks.
  if (given.updates.given("hisq_flavours"))
    words.push_back("hisq_flavours=" + given.updates.spelling("hisq_flavours"));
  add(given.dirac);
  add(given.sea_quarks, {"strange_mass", "strange_kappa", "charm_mass", "charm_epsilon", "regulator",
                         "regulator_form", "strange_range", "strange_poles"});
  add(given.transformation);
  add(given.measurement);
  return words;
}

void refuse_unused(const Options& options, std::initializer_list<std::string_view> keys,
                   std::string_view needs) {
  for (const std::string_view key : keys)
    if (options.given(key)) refuse("{} does nothing without {}", key, needs);
}

}  // namespace ql
