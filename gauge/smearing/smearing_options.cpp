#include "gauge/smearing/smearing_options.hpp"

#include <tuple>

namespace ql::options {
namespace {

using enum OptionType;

constexpr OptionSpec smearing_specs[] = {
    {"stout_steps", integer, "", "Steps of stout smearing.", "", 0, 10000},
    {"rho", real, "", "The weight of each staple in them.", "", 0, 10},
    {"ape_steps", integer, "", "Steps of APE smearing, in place of stout.", "", 0, 10000},
    {"alpha", real, "", "The weight of the mean staple in them; the link has 1 - alpha.", "", 0, 1},
    {"smear_dims", integer, "4", "With 3, smearing neither changes nor uses the links in t.", "4|3"},
};

}  // namespace

constinit const OptionTable smearing{"smearing", smearing_specs};

}  // namespace ql::options

namespace ql {

Smearing smearing_of(const Options& smearing) {
  Smearing chosen;
  for (const auto& [kind, steps, weight] : {std::tuple{Smearing::Kind::stout, "stout_steps", "rho"},
                                            std::tuple{Smearing::Kind::ape, "ape_steps", "alpha"}}) {
    if (smearing.has(weight) && !smearing.has(steps)) refuse("{} does nothing without {}", weight, steps);
    if (!smearing.has(steps) || smearing.integer(steps) == 0) continue;
    if (chosen.steps > 0) refuse("give stout_steps or ape_steps, not both");
    if (!smearing.has(weight)) refuse("{} needs {}, which has no default", steps, weight);
    chosen = {kind, static_cast<int>(smearing.integer(steps)), smearing.real(weight),
              static_cast<int>(smearing.integer("smear_dims"))};
  }
  return chosen;
}

}  // namespace ql
