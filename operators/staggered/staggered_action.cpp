// The descriptor of action=staggered.
#include "operators/operator_options.hpp"
#include "operators/staggered/staggered_operator.hpp"

namespace ql {
namespace {

using enum OptionType;

constexpr ActionKey staggered_keys[] = {
    {{"c1", real, "1", "For action=staggered, the weight of the one-link term. The Naik action has 9/8."}},
    {{"c3", real, "",
      "For action=staggered, the weight of the three-link term. The Naik action has -1/24. By default 0, or 1 "
      "with long links."}},
    {{"phases", choice, "plain",
      "For action=staggered, the staggered phases to apply. plain takes the axes with x first, milc takes them "
      "with t first, and included applies none because the links already hold them.",
      "plain|milc|included"}},
};

void check_staggered(const Options& dirac) {
  for (const char* steps : {"stout_steps", "ape_steps"})
    if (dirac.is("phases", "included") && dirac.has(steps) && dirac.integer(steps) > 0)
      refuse("links that hold staggered phases cannot be smeared: drop {} or phases=included", steps);
}

StaggeredPhases staggered_phases(const Options& dirac) {
  if (dirac.is("convention", "milc") && !dirac.given("phases")) return StaggeredPhases::milc;
  return dirac.pick<StaggeredPhases>("phases", {{"plain", StaggeredPhases::plain},
                                                {"milc", StaggeredPhases::milc},
                                                {"included", StaggeredPhases::included}});
}

std::unique_ptr<DiracOperator> make_staggered(const std::shared_ptr<const GaugeField>& links,
                                              const Options& dirac) {
  return std::make_unique<StaggeredOperator>(links, StaggeredParameters{}, staggered_phases(dirac),
                                             compression_of(dirac));
}

SetParameters parse_staggered(const Options& dirac) {
  const double scale = dirac.is("convention", "milc") ? 2 : 1;
  return setter_for<StaggeredOperator>(
      StaggeredParameters{.diagonal = scale * dirac.real("mass"),
                          .hopping = scale / 2,
                          .c1 = dirac.real("c1"),
                          .c3 = dirac.has("c3") ? std::optional(dirac.real("c3")) : std::nullopt,
                          .boundary = boundary_of(dirac)});
}

}  // namespace

extern constinit const FermionAction staggered_action{
    .name = "staggered",
    .keys = staggered_keys,
    .has = {.even_odd = true, .parity_normal = true, .spin = false},
    .kernels = KernelFamily::staggered,
    .link_role = "long",
    .examples = {.trial = "action=staggered mass=0.5 c1=1.125 c3=-0.04",
                 .benchmark = "action=staggered mass=0.1 c3=-1/24",
                 .light_quark = "action=staggered mass=0.01 c1=9/8 c3=-1/24"},
    .check = check_staggered,
    .make = make_staggered,
    .parse = parse_staggered,
};

}  // namespace ql
