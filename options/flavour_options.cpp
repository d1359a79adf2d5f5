#include "options/flavour_options.hpp"

#include <cmath>
#include <numbers>

#include "options/chain_options.hpp"

namespace ql {
namespace {

using enum OptionType;

constexpr OptionSpec sea_specs[] = {
    {"strange_mass", real, "",
     "The mass of a single flavour, in addition to or in place of the two flavours that --mass gives."},
    {"strange_kappa", real, "", "The kappa of the single flavour, in place of strange_mass."},
    {"charm_mass", real, "", "For staggered quarks, the mass of a second single flavour."},
    {"charm_epsilon", real, "", "The naik_epsilon of that flavour, if it differs from that of the others."},
    {"hasenbusch", reals, "",
     "The Hasenbusch masses that split the determinant of the two flavours, in rising order. They are twisted "
     "masses, unless the action is mobius or a staggered one.",
     "", 0},
    {"hasenbusch_sites", choice, "",
     "The sites on which those twisted masses act. On odd sites they add to mu, as in openQCD and tmLQCD. By "
     "default all, or odd with a regulator.",
     "all|odd"},
    {"regulator", real, "",
     "A twisted mass on the odd sites of two untwisted flavours, which is undone by reweighting.", "", 1e-12},
    {"regulator_form", integer, "2",
     "With X = S^dagger S, form 1 samples det(X + mu^2), and form 2 det(X + mu^2)^2 / det(X + 2 mu^2).", "1|2"},
    {"levels", integers, "",
     "The integrator level of each factor of the two flavours' determinant, the lightest first. By default 0.",
     "", 0, most_in_list - 1},
    {"strange_level", integer, "0", "The integrator level of the single flavour or the doublet.", "", 0,
     most_in_list - 1},
    {"strange_range", reals, "",
     "With strange_poles, this fixes the rational function of the single flavour, whose error is then undone "
     "by reweighting. It gives the least and the largest singular value of S, for M as normalised with mass.",
     "", 1e-12},
    {"strange_poles", integer, "", "The number of poles of that function.", "", 1, most_poles},
    {"tolerance", real, "1e-10",
     "The tolerance of the solves for the action, and of the rational approximations.", "", 1e-14, 1e-2},
    {"force_tolerance", real, "1e-8", "The tolerance of the solves for the forces and for the condensate.", "",
     1e-14, 1e-2},
    {"max_iterations", integer, "10000",
     "The most iterations of a solve. A solve that needs more stops the run.", "", 0, 1e9},
};

constexpr std::array keys_of_doublet{"mu_bar", "epsilon_bar"};

void set_regulator(Flavours& flavours, const Options& sea) {
  if (!sea.has("regulator")) return refuse_unused(sea, {"regulator_form"}, "regulator");
  Quarks& light = flavours.pair.front();
  const Options& dirac = light.options();
  if (!light.action().has_key("mu_odd") || dirac.real("mu") != 0 || dirac.real("mu_even") != 0 ||
      dirac.real("mu_odd") != 0)
    refuse("a regulator needs Wilson or clover quarks without a twisted mass");
  Regulator& regulator = flavours.regulator.emplace(Regulator{light});
  if (sea.integer("regulator_form") == 2)
    regulator.wider = light.with("mu_odd", std::numbers::sqrt2 * sea.real("regulator"));
  light = light.with("mu_odd", sea.real("regulator"));
}

/// Appends the heavier quarks of the Hasenbusch splitting.
void split_pair(std::vector<Quarks>& pair, const Options& sea) {
  if (!sea.has("hasenbusch")) return refuse_unused(sea, {"hasenbusch_sites"}, "hasenbusch");
  const FermionAction& action = pair.front().action();
  if (sea.has("hasenbusch_sites") && !action.has_key("mu_odd"))
    refuse("hasenbusch_sites needs Wilson or clover quarks");
  const bool on_odd = sea.has("hasenbusch_sites") ? sea.is("hasenbusch_sites", "odd") : sea.has("regulator");
  const std::string_view key = on_odd ? "mu_odd" : action.hasenbusch_key;
  const double sign = on_odd && pair.front().options().real("mu") < 0 ? -1 : 1;
  for (const double mass : sea.list("hasenbusch")) {
    const double lighter = pair.back().options().real(key);
    if (mass <= std::abs(lighter) || (action.has.walls && mass >= 1))
      refuse("the masses of hasenbusch must rise from {0}{1}, but {2} follows {3}",
             on_odd && sea.has("regulator") ? "regulator" : key, action.has.walls ? " and stay below 1" : "",
             mass, lighter);
    pair.push_back(pair.back().with(key, sign * mass));
  }
}

void set_pair(Flavours& flavours, Options dirac, const Options& sea) {
  if (action_of(dirac).doublet != nullptr)
    for (const char* key : keys_of_doublet) dirac.unset(key);
  flavours.pair = {Quarks(dirac)};
  set_regulator(flavours, sea);
  split_pair(flavours.pair, sea);
  flavours.pair_levels =
      sea.has("levels") ? whole_numbers(sea, "levels") : std::vector(flavours.pair.size(), 0);
  if (flavours.pair_levels.size() != flavours.pair.size())
    refuse("levels has {} entries, but the two flavours have {} factors", flavours.pair_levels.size(),
           flavours.pair.size());
}

bool has_strange_mass(const Options& sea) { return sea.has("strange_mass") || sea.has("strange_kappa"); }

Quarks single_of(Options dirac, const Options& sea, const FermionAction& action) {
  if (sea.has("strange_mass") && sea.has("strange_kappa"))
    refuse("give strange_mass or strange_kappa, not both");
  for (const char* twisted_mass : {"mu", "mu_even", "mu_odd"}) dirac.set(twisted_mass, 0.0);
  dirac.set("action", action.name);
  if (has_strange_mass(sea)) {
    const std::string key = sea.has("strange_mass") ? "mass" : "kappa";
    for (const char* of_the_pair : {"mass", "kappa"}) dirac.unset(of_the_pair);
    dirac.set(key, sea.real("strange_" + key));
  }
  Quarks single(dirac);
  if (action.has.walls) {
    if (const double mass = dirac.real("mass"); mass <= 0 || mass >= 1)
      refuse("strange_mass is {}, but must lie between 0 and 1", mass);
    if (dirac.integer("ls") % 2 != 0) refuse("a single flavour needs an even ls, not {}", dirac.integer("ls"));
  }
  return single;
}

void set_staggered(Flavours& flavours, Options dirac, const Options& sea) {
  if (!action_of(dirac).has.parity_normal)
    return refuse_unused(sea, {"charm_mass", "charm_epsilon"}, "staggered quarks");
  refuse_unused(sea, {"strange_kappa", "strange_range", "strange_poles"}, "Wilson or clover quarks");
  const auto require_mass = [](const Options& options, std::string_view key) {
    if (options.has(key) && options.real(key) <= 0)
      refuse("{} must be positive, since staggered sea quarks are rooted", key);
  };
  require_mass(dirac, "mass");
  for (const char* key : {"strange_mass", "charm_mass"}) require_mass(sea, key);
  if (!sea.has("charm_mass")) return refuse_unused(sea, {"charm_epsilon"}, "charm_mass");
  sea.require("strange_mass");
  dirac.set("mass", sea.real("charm_mass"));
  if (sea.has("charm_epsilon")) dirac.set("naik_epsilon", sea.real("charm_epsilon"));
  flavours.charm.emplace(dirac);
}

std::optional<FixedRational> rational_of(const Options& sea, const FermionAction& action) {
  if (!sea.has("strange_range") && !sea.has("strange_poles")) return {};
  if (action.has.walls) refuse("a single flavour of domain walls has no rational function");
  for (const char* key : {"strange_range", "strange_poles"}) sea.require(key);
  const std::vector<double> range = sea.list("strange_range");
  if (range.size() != 2 || range[0] >= range[1]) refuse("strange_range must be two rising numbers");
  return FixedRational{range[0], range[1], static_cast<int>(sea.integer("strange_poles"))};
}

}  // namespace

constinit const OptionTable options::sea_quarks{"sea quarks", sea_specs};

std::vector<int> whole_numbers(const Options& options, std::string_view key) {
  const std::vector<double> numbers = options.list(key);
  return {numbers.begin(), numbers.end()};
}

Flavours flavours_of(const Options& dirac, const Options& sea) {
  const FermionAction& action = action_of(dirac);
  if (!action.has.force) refuse_force();
  Flavours flavours{.solves = {sea.real("tolerance"), sea.real("force_tolerance"),
                               static_cast<int>(sea.integer("max_iterations"))}};
  set_staggered(flavours, dirac, sea);
  const bool is_doublet = action.doublet == &action;
  const bool has_doublet =
      is_doublet || (action.doublet != nullptr &&
                     std::ranges::any_of(keys_of_doublet, [&](const char* key) { return dirac.has(key); }));
  if (is_doublet)
    refuse_unused(sea, {"strange_mass", "strange_kappa"},
                  "light quarks: give their action, with mu_bar and epsilon_bar");
  if (has_doublet || has_strange_mass(sea)) {
    flavours.single = single_of(dirac, sea, has_doublet ? *action.doublet : action);
    flavours.single_level = static_cast<int>(sea.integer("strange_level"));
    flavours.rational = rational_of(sea, action);
  } else {
    refuse_unused(sea, {"strange_level", "strange_range", "strange_poles"}, "strange_mass or strange_kappa");
  }
  if (!is_doublet && (!flavours.single || dirac.has("mass") || dirac.has("kappa"))) {
    set_pair(flavours, dirac, sea);
  } else {
    const char* const needs = is_doublet ? "two light flavours" : "mass or kappa";
    refuse_unused(sea, {"hasenbusch", "hasenbusch_sites", "levels", "regulator", "regulator_form"}, needs);
    refuse_unused(dirac, {"mu", "mu_even", "mu_odd"}, needs);
  }
  return flavours;
}

}  // namespace ql
