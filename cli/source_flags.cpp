#include "cli/source_flags.hpp"

#include <algorithm>

namespace ql::cli {
namespace {

using enum OptionType;

constexpr OptionSpec kind_specs[] = {
    {"source", choice, "point",
     "One site; a time slice of ones in Coulomb gauge, or of Z4 noise; or a site spread over its slice.",
     "point|wall|noise|gaussian"},
};

constexpr OptionSpec source_specs[] = {
    {"position", four_integers, "0,0,0,0",
     "The site. Of noise, and of a wall without a radius, only its t counts. With a time_boundary, the default "
     "is 0,0,0,1.",
     "", 0, max_extent},
    {"seed", integer, "",
     "The seed of the noise. By default the checksum of the links, so that each configuration has its own.", "",
     0, options::most_seed},
    {"radius", real, "", "Gives a wall the profile exp(-r^2 / radius^2) around the site.", "", 1e-3, 1e6},
    {"gauge", choice, "coulomb",
     "The gauge in which a wall is constant. With none, it is that of the links as given.", "coulomb|none"},
    {"gauge_tolerance", real, "1e-14", "The largest theta that counts as Coulomb gauge.", "", 1e-28, 1},
    {"gauge_iterations", integer, "100000", "The most iterations of gauge fixing.", "", 0, 1e9},
    {"gauge_overrelaxation", real, "", "From 1 to below 2. By default it is chosen from the lattice's extents.",
     "", 1, 2},
    {"width", real, "", "A Gaussian source is (1 + width^2 / (4 steps) Laplacian)^steps on a point.", "", 0,
     1000},
    {"steps", integer, "", "The steps of that smearing, at least 1.5 width^2.", "", 1, 1e6},
    {"stout_steps", integer, "", "Steps of stout smearing, in space, for the links of that Laplacian.", "", 0,
     10000},
    {"rho", real, "", "The weight of each staple in them.", "", 0, 10},
    {"ape_steps", integer, "", "Steps of APE smearing, in place of stout.", "", 0, 10000},
    {"alpha", real, "", "The weight of the mean staple in them.", "", 0, 1},
    {"smear_dims", integer, "3", "With 4, that smearing also uses the links in t.", "3|4"},
};

/// The kind of source that a flag other than the position describes.
const char* owner_of(std::string_view key) {
  if (key == "seed") return "noise";
  return key == "radius" || key.starts_with("gauge") ? "wall" : "gaussian";
}

std::optional<GaugeFixing> wall_gauge_of(const Options& given) {
  if (given.is("gauge", "none")) {
    if (given.given("gauge_tolerance") || given.given("gauge_iterations") ||
        given.given("gauge_overrelaxation"))
      refuse("the flags that begin with --source-gauge- cannot go with --source-gauge none");
    return std::nullopt;
  }
  GaugeFixing fixing{.tolerance = given.real("gauge_tolerance"),
                     .max_iterations = static_cast<int>(given.integer("gauge_iterations"))};
  if (given.has("gauge_overrelaxation")) fixing.overrelaxation = given.real("gauge_overrelaxation");
  require_valid(fixing);
  return fixing;
}

}  // namespace

constinit const OptionTable source_kind_flags{"kind of source", kind_specs};
constinit const OptionTable source_flags{"source", source_specs};

SourceSettings source_settings(const Invocation& invocation) {
  const Options kind = invocation.options(source_kind_flags);
  const Options given = invocation.options(source_flags);
  for (const OptionSpec& spec : source_specs) {
    std::string key(spec.key);
    const char* const owner = owner_of(key);
    if (key == "position" || !given.given(key) || kind.is("source", owner)) continue;
    std::ranges::replace(key, '_', '-');
    refuse("--source-{} needs --source {}", key, owner);
  }
  SourceSettings settings{
      .kind = kind.pick<SourceSettings::Kind>("source", {{"point", SourceSettings::Kind::point},
                                                         {"wall", SourceSettings::Kind::wall},
                                                         {"noise", SourceSettings::Kind::noise},
                                                         {"gaussian", SourceSettings::Kind::gaussian}}),
      .position = given.four_integers("position"),
      .wall_gauge = wall_gauge_of(given)};
  if (given.has("radius")) settings.radius = given.real("radius");
  if (given.has("seed")) settings.seed = given.integer("seed");
  if (!kind.is("source", "gaussian")) return settings;
  if (!given.has("width") || !given.has("steps"))
    refuse("--source gaussian needs --source-width and --source-steps, which have no default");
  settings.width = given.real("width");
  settings.steps = static_cast<int>(given.integer("steps"));
  require_stable(settings.gaussian());
  try {
    settings.smearing = smearing_of(given);
  } catch (const Error& error) {
    refuse("in the flags that begin with --source-: {}", error.what());
  }
  return settings;
}

}  // namespace ql::cli
