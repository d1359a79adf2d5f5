// The descriptors of the staggered actions: the one on given links, asqtad and HISQ.
#include "operators/operator_options.hpp"
#include "operators/staggered/staggered_operator.hpp"

namespace ql {
namespace {

using enum OptionType;

constexpr ActionKey phases_key{
    {"phases", choice, "plain",
     "For staggered quarks, the phases to apply. plain takes the axes with x first, milc takes them "
     "with t first, and included applies none because the links already hold them.",
     "plain|milc|included"}};

constexpr ActionKey staggered_keys[] = {
    {{"c1", real, "1", "For action=staggered, the weight of the one-link term. The Naik action has 9/8."}},
    {{"c3", real, "",
      "For action=staggered, the weight of the three-link term. The Naik action has -1/24. By default 0, or 1 "
      "with long links."}},
    phases_key,
};

constexpr ActionKey asqtad_keys[] = {
    {{"u0", real, "1", "For action=asqtad, the tadpole factor. A path of n links is divided by u0^(n - 1).", "",
      0.1, 10}},
    phases_key,
};

constexpr ActionKey hisq_keys[] = {
    {{"naik_epsilon", real, "0", "For action=hisq, the correction to the Naik term of a heavy quark."}, 0},
    {{"force_filter", real, "5e-5",
      "For action=hisq, the force is damped at a link if the square of a singular value of its first fattening "
      "is below this.",
      "", 0, 1}},
    phases_key,
};

void check_staggered(const Options& dirac) {
  for (const char* steps : {"stout_steps", "ape_steps"})
    if (dirac.is("phases", "included") && dirac.has(steps) && dirac.integer(steps) > 0)
      refuse("links that hold staggered phases cannot be smeared: drop {} or phases=included", steps);
}

void check_fattened(const Options& dirac) {
  if (dirac.is("phases", "included"))
    refuse(
        "action={} takes thin links without phases: name the phases that they hold in the layout's link_phases",
        dirac.text("action"));
}

StaggeredPhases staggered_phases(const Options& dirac) {
  if (dirac.is("convention", "milc") && !dirac.given("phases")) return StaggeredPhases::milc;
  return dirac.pick<StaggeredPhases>("phases", {{"plain", StaggeredPhases::plain},
                                                {"milc", StaggeredPhases::milc},
                                                {"included", StaggeredPhases::none}});
}

std::unique_ptr<DiracOperator> make_staggered(const std::shared_ptr<const GaugeField>& links,
                                              const Options& dirac) {
  return std::make_unique<StaggeredOperator>(
      links->lattice(),
      std::make_shared<FatLinks>(links, Improvement{}, staggered_phases(dirac), compression_of(dirac)));
}

StaggeredParameters naive_parameters(const Options& dirac) {
  const double scale = dirac.is("convention", "milc") ? 2 : 1;
  return {.diagonal = scale * dirac.real("mass"), .hopping = scale / 2, .boundary = boundary_of(dirac)};
}

SetParameters parse_staggered(const Options& dirac) {
  StaggeredParameters parameters = naive_parameters(dirac);
  parameters.c1 = dirac.real("c1");
  if (dirac.has("c3")) parameters.c3 = dirac.real("c3");
  return setter_for<StaggeredOperator>(parameters);
}

SetParameters parse_asqtad(const Options& dirac) {
  StaggeredParameters parameters = naive_parameters(dirac);
  const double t = 1 / std::norm(dirac.real("u0"));
  parameters.improvement.last = {5.0 / 8, t / 16, t * t / 64, t * t * t / 384, -t * t / 16};
  parameters.c3 = -t / 24;
  return setter_for<StaggeredOperator>(parameters);
}

SetParameters parse_hisq(const Options& dirac) {
  StaggeredParameters parameters = naive_parameters(dirac);
  const double epsilon = dirac.real("naik_epsilon");
  parameters.improvement = {.first = Fattening{1.0 / 8, 1.0 / 16, 1.0 / 64, 1.0 / 384, 0},
                            .last = {1, 1.0 / 16, 1.0 / 64, 1.0 / 384, -1.0 / 8},
                            .force_filter = dirac.real("force_filter")};
  parameters.added_link = epsilon / 8;
  parameters.c3 = -(1 + epsilon) / 24;
  return setter_for<StaggeredOperator>(parameters);
}

constexpr Capabilities of_staggered{.even_odd = true, .parity_normal = true, .force = true, .spin = false};

}  // namespace

extern constinit const FermionAction staggered_action{
    .name = "staggered",
    .keys = staggered_keys,
    .has = of_staggered,
    .kernels = KernelFamily::staggered,
    .link_role = "long",
    .examples = {.trial = "action=staggered mass=0.5 c1=1.125 c3=-0.04",
                 .benchmark = "action=staggered mass=0.1 c3=-1/24",
                 .light_quark = "action=staggered mass=0.01 c1=9/8 c3=-1/24"},
    .check = check_staggered,
    .make = make_staggered,
    .parse = parse_staggered,
};

extern constinit const FermionAction asqtad_action{
    .name = "asqtad",
    .keys = asqtad_keys,
    .has = of_staggered,
    .kernels = KernelFamily::staggered,
    .examples = {.benchmark = "action=asqtad mass=0.1", .light_quark = "action=asqtad mass=0.01 u0=0.878"},
    .check = check_fattened,
    .make = make_staggered,
    .parse = parse_asqtad,
};

extern constinit const FermionAction hisq_action{
    .name = "hisq",
    .keys = hisq_keys,
    .has = of_staggered,
    .kernels = KernelFamily::staggered,
    .examples = {.benchmark = "action=hisq mass=0.1", .light_quark = "action=hisq mass=0.01"},
    .check = check_fattened,
    .make = make_staggered,
    .parse = parse_hisq,
};

}  // namespace ql
