// The descriptor of action=mobius.
#include <cmath>

#include "operators/mobius/mobius_operator.hpp"
#include "operators/operator_options.hpp"

namespace ql {
namespace {

using enum OptionType;

constexpr ActionKey mobius_keys[] = {
    {{"ls", integer, "", "For action=mobius, the extent Ls of the fifth dimension.", "", 2, max_ls}},
    {{"m5", real, "",
      "For action=mobius, the height of the domain wall. M = D_W (b + c S) + 1 - S, with D_W at the mass -m5.",
      "", 0, 4}},
    {{"b", real, "",
      "For action=mobius, the coefficient b in M = D_W (b + c S) + 1 - S. Shamir's operator has b=1 c=0.", "",
      1e-6}},
    {{"c", real, "",
      "For action=mobius, the coefficient c in M = D_W (b + c S) + 1 - S. It must lie between -b and b."}},
};

std::unique_ptr<DiracOperator> make_mobius(const std::shared_ptr<const GaugeField>& links,
                                           const Options& dirac) {
  return std::make_unique<MobiusOperator>(links, MobiusParameters{}, compression_of(dirac));
}

SetParameters parse_mobius(const Options& dirac) {
  const MobiusParameters parameters{.mass = dirac.real("mass"),
                                    .m5 = dirac.real("m5"),
                                    .b = dirac.real("b"),
                                    .c = dirac.real("c"),
                                    .ls = static_cast<int>(dirac.integer("ls")),
                                    .boundary = boundary_of(dirac),
                                    .gamma5 = gamma5_sign(dirac)};
  if (std::abs(parameters.c) > parameters.b)
    refuse("c={} must lie between -b and b={}", parameters.c, parameters.b);
  return setter_for<MobiusOperator>(parameters);
}

}  // namespace

extern constinit const FermionAction mobius_action{
    .name = "mobius",
    .keys = mobius_keys,
    .has = {.even_odd = true, .walls = true, .multigrid = true, .force = true},
    .kernels = KernelFamily::mobius,
    .examples = {.trial = "action=mobius mass=0.1 m5=1.8 b=1.5 c=0.5",
                 .benchmark = "action=mobius mass=0.01 m5=1.8 b=1.5 c=0.5",
                 .light_quark = "action=mobius mass=0.01 m5=1.8 b=1.5 c=0.5"},
    .make = make_mobius,
    .parse = parse_mobius,
};

}  // namespace ql
