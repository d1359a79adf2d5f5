// The descriptor of action=brillouin.
#include "operators/brillouin/brillouin_operator.hpp"
#include "operators/wilson/wilson_keys.hpp"

namespace ql {
namespace {

constexpr ActionKey brillouin_keys[] = {wilson_key::kappa, wilson_key::mu, wilson_key::csw,
                                        wilson_key::csw_temporal};

void check_brillouin(const Options& dirac) {
  if (dirac.real("xi0") != 1 || dirac.real("nu") != 1)
    refuse("action=brillouin is isotropic: xi0 and nu must be 1");
  refuse_mass_with_kappa(dirac);
}

std::unique_ptr<DiracOperator> make_brillouin(const std::shared_ptr<const GaugeField>& links, const Options&) {
  return std::make_unique<BrillouinOperator>(links, WilsonParameters{});
}

SetParameters parse_brillouin(const Options& dirac) {
  return setter_for<BrillouinOperator>(
      wilson_parameters(dirac, 2 * (BrillouinOperator::massless_diagonal - 4)));
}

}  // namespace

extern constinit const FermionAction brillouin_action{
    .name = "brillouin",
    .keys = brillouin_keys,
    .has = {.half_precision = false, .compression = false},
    .kernels = KernelFamily::brillouin,
    .link_role = "clover",
    .examples = {.trial = "action=brillouin mass=0.1 csw=1.2", .benchmark = "action=brillouin mass=-11/8"},
    .check = check_brillouin,
    .make = make_brillouin,
    .parse = parse_brillouin,
};

}  // namespace ql
