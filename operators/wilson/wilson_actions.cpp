// The descriptors of the actions wilson, clover and doublet.
#include "operators/operator_options.hpp"
#include "operators/wilson/wilson_keys.hpp"
#include "operators/wilson/wilson_operator.hpp"

namespace ql {

void refuse_mass_with_kappa(const Options& dirac) {
  if (dirac.has("mass") && dirac.has("kappa")) refuse("give mass or kappa, not both");
}

WilsonParameters wilson_parameters(const Options& dirac, double diagonal_shift) {
  if (!dirac.has("mass") && !dirac.has("kappa"))
    refuse("the operator needs mass or kappa, which have no default");
  const double csw = dirac.has("csw") ? dirac.real("csw") : 0;
  // The form with kappa is 2 kappa times the form with mass.
  const double hopping = dirac.has("mass") ? 0.5 : dirac.real("kappa");
  const auto twisted_mass = [&](const char* on_parity) {
    return 2 * hopping * gamma5_sign(dirac) * (dirac.real("mu") + dirac.real(on_parity));
  };
  return {.diagonal = (dirac.has("mass") ? 4 + dirac.real("mass") : 1) + hopping * diagonal_shift,
          .hopping = hopping,
          .csw = {csw / dirac.real("xi0"), dirac.has("csw_temporal") ? dirac.real("csw_temporal") : csw},
          .boundary = boundary_of(dirac),
          .twisted_mass = {twisted_mass("mu_even"), twisted_mass("mu_odd")},
          .weights = anisotropy(dirac.real("nu") / dirac.real("xi0")),
          .diagonal_shift = diagonal_shift,
          .cf = dirac.real("cf"),
          .cf_end = dirac.real(dirac.has("cf_end") ? "cf_end" : "cf"),
          .clover_form = dirac.pick<CloverForm>(
              "clover_form", {{"linear", CloverForm::linear}, {"exponential", CloverForm::exponential}})};
}

namespace {

constexpr ActionKey wilson_keys[] = {wilson_key::kappa,  wilson_key::mu,    wilson_key::mu_even,
                                     wilson_key::mu_odd, wilson_key::xi0,   wilson_key::nu,
                                     wilson_key::cf,     wilson_key::cf_end};
constexpr ActionKey clover_keys[] = {wilson_key::kappa,  wilson_key::mu,           wilson_key::mu_even,
                                     wilson_key::mu_odd, wilson_key::xi0,          wilson_key::nu,
                                     wilson_key::csw,    wilson_key::csw_temporal, wilson_key::clover_form,
                                     wilson_key::cf,     wilson_key::cf_end};
constexpr ActionKey doublet_keys[] = {
    wilson_key::kappa, wilson_key::mu_bar,       wilson_key::epsilon_bar, wilson_key::xi0, wilson_key::nu,
    wilson_key::csw,   wilson_key::csw_temporal, wilson_key::clover_form, wilson_key::cf,  wilson_key::cf_end};
constexpr Capabilities wilson_capabilities{
    .even_odd = true, .multigrid = true, .force = true, .time_boundaries = true};
constexpr std::string_view light_clover_quark = "action=clover kappa=0.1342 csw=1.769";

void check_wilson(const Options& dirac) {
  refuse_mass_with_kappa(dirac);
  for (const char* key : {"csw", "csw_temporal"})
    if (dirac.has(key) && dirac.real(key) != 0)
      refuse("action=wilson has no clover term: use action=clover with {}={}", key, dirac.real(key));
}

std::unique_ptr<DiracOperator> make_wilson(const std::shared_ptr<const GaugeField>& links,
                                           const Options& dirac) {
  return std::make_unique<WilsonOperator>(links, WilsonParameters{}, compression_of(dirac));
}

/// Each of the six spatial neighbours adds its weight to the diagonal.
double anisotropic_shift(const Options& dirac) { return 6 * (dirac.real("nu") / dirac.real("xi0") - 1); }

SetParameters parse_wilson(const Options& dirac) {
  return setter_for<WilsonOperator>(wilson_parameters(dirac, anisotropic_shift(dirac)));
}

SetParameters parse_clover(const Options& dirac) {
  SetParameters setter = parse_wilson(dirac);
  dirac.require("csw");
  return setter;
}

std::unique_ptr<DiracOperator> make_doublet(const std::shared_ptr<const GaugeField>& links,
                                            const Options& dirac) {
  WilsonParameters unset{};
  unset.flavour_mixing = 0;
  return std::make_unique<WilsonOperator>(links, unset, compression_of(dirac));
}

SetParameters parse_doublet(const Options& dirac) {
  WilsonParameters parameters = wilson_parameters(dirac, anisotropic_shift(dirac));
  for (const char* key : {"mu_bar", "epsilon_bar"}) dirac.require(key);
  const double twisted_mass = 2 * parameters.hopping * gamma5_sign(dirac) * dirac.real("mu_bar");
  parameters.twisted_mass = {twisted_mass, twisted_mass};
  parameters.flavour_mixing = -2 * parameters.hopping * dirac.real("epsilon_bar");
  return setter_for<WilsonOperator>(parameters);
}

}  // namespace

extern constinit const FermionAction doublet_action{
    .name = "doublet",
    .keys = doublet_keys,
    .has = wilson_capabilities,
    .kernels = KernelFamily::doublet,
    .link_role = "clover",
    .doublet = &doublet_action,
    .examples = {.trial = "action=doublet kappa=0.12 csw=1.2 mu_bar=0.15 epsilon_bar=0.1",
                 .benchmark = "action=doublet kappa=0.12 csw=1 mu_bar=0.15 epsilon_bar=0.1"},
    .check = refuse_mass_with_kappa,
    .make = make_doublet,
    .parse = parse_doublet,
};

extern constinit const FermionAction wilson_action{
    .name = "wilson",
    .keys = wilson_keys,
    .has = wilson_capabilities,
    .kernels = KernelFamily::wilson,
    .hasenbusch_key = "mu",
    .doublet = &doublet_action,
    .examples = {.benchmark = "action=wilson kappa=0.22", .light_quark = light_clover_quark},
    .check = check_wilson,
    .make = make_wilson,
    .parse = parse_wilson,
};

extern constinit const FermionAction clover_action{
    .name = "clover",
    .keys = clover_keys,
    .has = wilson_capabilities,
    .kernels = KernelFamily::wilson,
    .link_role = "clover",
    .hasenbusch_key = "mu",
    .doublet = &doublet_action,
    .examples = {.trial = "action=clover kappa=0.12 csw=1.2 mu=0.1 clover_form=exponential",
                 .benchmark = "action=clover kappa=0.12 csw=1",
                 .light_quark = light_clover_quark},
    .check = refuse_mass_with_kappa,
    .make = make_wilson,
    .parse = parse_clover,
};

}  // namespace ql
